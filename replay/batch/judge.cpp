#include "replay/batch/judge.h"

#include <fmt/core.h>

#include "replay/batch/align.h"
#include "replay/batch/costliest.h"
#include "replay/report/text.h"

namespace shaderprobe::batch {
namespace {

constexpr double kTolerance = 5;
constexpr double kTimeTolerance = 10;

const Json* find(const Json& list, const char* key, const Json& value, size_t skip = 0) {
  for (const Json& item : list) {
    if (item.at(key) == value && skip-- == 0) return &item;
  }
  return nullptr;
}

double number(const Json* object, const char* key) {
  return object == nullptr ? 0 : object->value(key, 0.0);
}

/// Of the nodes with that name, or of all, the one whose cost grew most. Nodes of one name meet by
/// their order. Null if none grew.
const Json* most_grown(const Json& now, const Json& old, const char* cost,
                       const Json* name = nullptr) {
  const Json* worst = nullptr;
  double most = 0;
  std::map<std::string, size_t> seen;
  for (const Json& node : now) {
    const double growth = number(&node, cost) -
                          number(find(old, "name", node.at("name"), seen[node.at("name")]++), cost);
    if ((name == nullptr || node.at("name") == *name) && growth > most)
      std::tie(worst, most) = std::pair(&node, growth);
  }
  return worst;
}

std::string count_text(double count) {
  return grouped(static_cast<uint64_t>(std::clamp(count, 0.0, 1e19)));
}

class Judge {
 public:
  Judge(Json& record, const Standards& standards)
      : record_(record), standards_(standards), name_(record.at("name")) {}

  void compare(const Json& before) {
    same_device_ =
        before.at("device") == record_.at("device") && before.at("driver") == record_.at("driver");
    if (!same_device_)
      note(fmt::format(
          "the baseline is from {}, so pictures and times are not compared, and counts may differ",
          before.at("device").get<std::string>()));
    Json& events = record_.at("events");
    const std::vector<std::optional<size_t>> pairs = align_events(before.at("events"), events);
    for (size_t i = 0; i < events.size(); ++i) {
      const Json* old = pairs[i] ? &before.at("events").at(*pairs[i]) : nullptr;
      if (old != nullptr) compare_event(events[i], *old);
      compare_findings(events[i], before, old);
    }
    const size_t added = std::ranges::count(pairs, std::optional<size_t>());
    const size_t gone = before.at("events").size() - (events.size() - added);
    if (added + gone > 0) note(fmt::format("{} event(s) added, {} gone", added, gone));
    if (same_device_) compare_outputs(before.at("outputs"));
  }

  /// Returns whether the rule matches anything.
  bool apply(const Rule& rule) {
    double instructions = 0, time = 0, findings = 0;
    const Json* worst_event = nullptr;
    const Json* worst_shader = nullptr;
    for (const Json& event : record_.at("events")) {
      bool matched = false;
      for (const Json& shader : event.at("shaders")) {
        if (!rule.matches(name_, event.at("marker"), shader.at("name"))) continue;
        matched = true;
        const double own = shader.at("instructions");
        instructions += own;
        if (worst_shader == nullptr || own > number(worst_shader, "instructions"))
          std::tie(worst_event, worst_shader) = std::pair(&event, &shader);
        for (const Json& finding : record_.at("findings"))
          findings +=
              finding.at("event") == event.at("id") && finding.at("stage") == shader.at("stage")
                  ? 1
                  : 0;
        limit(rule, "max_instructions_per_invocation", rule.max_instructions_per_invocation,
              own / std::max(number(&shader, "invocations"), 1.0), event, shader);
      }
      if (matched && rule.max_gpu_ms && !event.contains("gpu_ms"))
        note("max_gpu_ms cannot be checked, as events were not timed");
      if (matched) time += event.value("gpu_ms", 0.0);
    }
    if (worst_event == nullptr) return false;
    limit(rule, "max_instructions", rule.max_instructions, instructions, *worst_event,
          *worst_shader);
    limit(rule, "max_gpu_ms", rule.max_gpu_ms, time, *worst_event, *worst_shader);
    limit(rule, "max_findings", rule.max_findings, findings, *worst_event, *worst_shader);
    return true;
  }

  Json regressions = Json::array();
  Json notes = Json::array();

 private:
  void note(const std::string& text) {
    if (std::count(notes.begin(), notes.end(), text) == 0) notes.push_back(text);
  }

  template <class Value>
  Value setting(std::optional<Value> Rule::*field, const Json& event, const Json* shader,
                Value usual) const {
    for (const Rule& rule : standards_.budget) {
      if (rule.matches(name_, event.at("marker"), shader != nullptr ? shader->at("name") : ""))
        usual = (rule.*field).value_or(usual);
    }
    return usual;
  }

  /// A member of an archive has to be unpacked first.
  std::string command(const std::string& verb, const std::string& arguments) const {
    const std::string path = shell_word(record_.at("path"));
    if (!record_.contains("member"))
      return fmt::format("shaderprobe {} {}{}", verb, path, arguments);
    const bool is_zip = lower_case(record_.at("path")).ends_with(".zip");
    std::string member;
    for (const char letter : record_.at("member").get<std::string>()) {
      // unzip takes a name as a pattern.
      if (is_zip && std::string_view("*?[\\").find(letter) != std::string_view::npos)
        member += '\\';
      member += letter;
    }
    return fmt::format("{} {} {}{} > member.rdc && shaderprobe {} member.rdc{}",
                       is_zip ? "unzip -p" : "tar -xOf", path, is_zip ? "" : "-- ",
                       shell_word(member), verb, arguments);
  }

  /// `place` has a file and a line.
  void add(const char* kind, const Json& event, const Json& function, const Json* place,
           const std::string& text, const std::string& how) {
    regressions.push_back({{"kind", kind},
                           {"capture", name_},
                           {"event", event.at("id")},
                           {"marker", event.at("marker")},
                           {"function", function},
                           {"file", place != nullptr ? place->value("file", Json()) : Json()},
                           {"line", place != nullptr ? place->value("line", Json()) : Json()},
                           {"text", text},
                           {"command", how}});
  }

  /// Blames the function whose own cost grew most since `old`, and in it the loop that did.
  void add_cost(const char* kind, const Json& event, const Json& shader, const Json* old,
                const std::string& text) {
    const Json none = Json::array();
    const Json* function = most_grown(
        shader.at("functions"), old != nullptr ? old->at("functions") : none, "self_instructions");
    if (function == nullptr) function = costliest(shader.at("functions"), "self_instructions");
    // What a loop calls grows with it, though only the loop has changed.
    const Json* loop = nullptr;
    for (const Json& candidate : shader.at("loops")) {
      const Json* grown = most_grown(shader.at("loops"), old != nullptr ? old->at("loops") : none,
                                     "total_instructions", &candidate.at("name"));
      if (grown == &candidate && is_cause(candidate, function, shader, old) &&
          number(grown, "total_instructions") > number(loop, "total_instructions"))
        loop = grown;
    }
    const Json* place = loop != nullptr ? loop : function;
    add(kind, event, place != nullptr ? place->at("name") : Json(), place, text,
        command("profile", fmt::format(" --event {} --stage {}", dump(event.at("id")),
                                       shader.at("stage").get<std::string>())));
  }

  /// Whether the loop now makes more passes each time that it runs, or else lies in the function.
  static bool is_cause(const Json& loop, const Json* function, const Json& shader,
                       const Json* old) {
    const auto passes = [](const Json* node) {
      return number(node, "iterations") / std::max(number(node, "calls"), 1.0);
    };
    const auto is_longer = [&](const Json& each) {
      const size_t before =
          std::count_if(&shader.at("loops").front(), &each,
                        [&](const Json& other) { return other.at("name") == each.at("name"); });
      return old != nullptr &&
             passes(&each) > 1.05 * passes(find(old->at("loops"), "name", each.at("name"), before));
    };
    if (std::any_of(shader.at("loops").begin(), shader.at("loops").end(), is_longer))
      return is_longer(loop);
    return function != nullptr && loop.at("name") == function->at("name");
  }

  void limit(const Rule& rule, const char* key, std::optional<double> most, double value,
             const Json& event, const Json& shader) {
    if (!most || value <= *most) return;
    const std::string text =
        fmt::format("{:.10g} is over the budget's {} of {:.10g}, in the rule on line {}", value,
                    key, *most, rule.line);
    if (std::string_view(key) != "max_findings")
      return add_cost("budget", event, shader, nullptr, text);
    const Json* own = find(record_.at("findings"), "event", event.at("id"));
    const Json& finding = own != nullptr ? *own : record_.at("findings").at(0);
    const Json* its_event = find(record_.at("events"), "id", finding.at("event"));
    add("budget", its_event != nullptr ? *its_event : event, finding.at("function"), &finding, text,
        command("check", ""));
  }

  void compare_event(Json& event, const Json& old) {
    event["before"] = {{"id", old.at("id")},
                       {"instructions", old.at("instructions")},
                       {"gpu_ms", old.value("gpu_ms", Json())}};
    for (Json& shader : event.at("shaders")) {
      const Json* was = find(old.at("shaders"), "stage", shader.at("stage"));
      for (Json& function : shader.at("functions")) {
        const Json* own =
            was != nullptr ? find(was->at("functions"), "name", function.at("name")) : nullptr;
        if (own != nullptr) function["before"] = own->at("total_instructions");
      }
      const double now = shader.at("instructions");
      const double then = number(was, "instructions");
      if (now <= then * (1 + setting(&Rule::tolerance, event, &shader, kTolerance) / 100)) continue;
      add_cost("instructions", event, shader, was,
               fmt::format("the {} shader runs {} instructions, up {} from {}",
                           shader.at("stage").get<std::string>(), count_text(now),
                           percent(now - then, then), count_text(then)));
    }
    const Json* shader = costliest(event.at("shaders"), "instructions");
    if (!standards_.gates_time || !same_device_ || shader == nullptr) return;
    if (!event.contains("gpu_ms") || !old.contains("gpu_ms"))
      return note("times are not compared where one of the runs has none");
    const double now = event.at("gpu_ms");
    const double then = old.at("gpu_ms");
    const double noise = number(&event, "spread_ms") + number(&old, "spread_ms");
    if (now - then >
        std::max(noise,
                 then * setting(&Rule::time_tolerance, event, shader, kTimeTolerance) / 100)) {
      add_cost("time", event, *shader, find(old.at("shaders"), "stage", shader->at("stage")),
               fmt::format("it takes {}, up {} from {}", duration(now * 1e6),
                           percent(now - then, then), duration(then * 1e6)));
    }
  }

  /// Lines move when a shader is edited, so findings meet by what they are.
  void compare_findings(const Json& event, const Json& before, const Json* old) {
    const auto key_of = [](const Json& finding) {
      return dump({finding.at("stage"), finding.at("kind"), finding.at("operation")});
    };
    std::multimap<std::string, Json> known;
    for (const Json& finding : before.at("findings")) {
      if (old != nullptr && finding.at("event") == old->at("id"))
        known.emplace(key_of(finding), finding.at("source"));
    }
    std::vector<const Json*> fresh;
    for (const Json& finding : record_.at("findings")) {
      if (finding.at("event") == event.at("id")) fresh.push_back(&finding);
    }
    for (const bool same_text : {true, false}) {
      std::erase_if(fresh, [&](const Json* finding) {
        const auto [first, end] = known.equal_range(key_of(*finding));
        const auto match = std::find_if(first, end, [&](const auto& entry) {
          return !same_text || entry.second == finding->at("source");
        });
        if (match == end) return false;
        known.erase(match);
        return true;
      });
    }
    for (const Json* finding : fresh) {
      if (setting(&Rule::allow_findings, event,
                  find(event.at("shaders"), "stage", finding->at("stage")), false))
        continue;
      add("finding", event, finding->at("function"), finding,
          fmt::format("{}, {} time(s)", finding->at("text").get<std::string>(),
                      count_text(finding->at("count"))),
          command("trace", fmt::format(" --event {} {}", dump(event.at("id")),
                                       finding->at("select").get<std::string>())));
    }
  }

  /// Resources that the program has not named have numbers that change, so outputs meet by content.
  void compare_outputs(const Json& before) {
    const bool had_unstable = find(before, "stable", false) != nullptr;
    for (const Json& output : record_.at("outputs")) {
      const std::string name = output.at("name");
      if (find(before, "hash", output.at("hash")) != nullptr) continue;
      const Json* old = find(before, "name", name);
      if (output.at("stable") == false ||
          (old != nullptr ? old->at("stable") == false : had_unstable)) {
        note(name + " differs from one replay to the next, and is not compared");
        continue;
      }
      const Json* event = nullptr;
      for (const Json& each : record_.at("events")) {
        if (event == nullptr || each.at("target") == name || event->at("target") != name)
          event = &each;
      }
      if (!standards_.gates_pictures || event == nullptr || event->at("shaders").empty()) {
        note(name + " has changed");
        continue;
      }
      const Json* main =
          costliest(event->at("shaders").back().at("functions"), "total_instructions");
      const bool is_target = event->at("target") == name;
      add("picture", *event, main != nullptr ? main->at("name") : Json(), main,
          name + " has changed; this is the last event " +
              (is_target ? "that draws to it" : "of the frame"),
          command(is_target ? "picture" : "ui",
                  " --event " + dump(event->at("id")) + (is_target ? " -o picture.png" : "")));
    }
  }

  Json& record_;
  const Standards& standards_;
  std::string name_;
  bool same_device_ = false;
};

void forget_baseline(Json& record) {
  for (Json& event : record.at("events")) {
    event.erase("before");
    for (Json& shader : event.at("shaders")) {
      for (Json& function : shader.at("functions")) function.erase("before");
    }
  }
}

}  // namespace

void judge(Json& record, const Json* before, const Standards& standards, std::set<size_t>& used) {
  Judge judge(record, standards);
  const bool was_measured = before != nullptr && before->at("status") == "ok";
  if (record.at("status") == "ok") {
    forget_baseline(record);
    if (was_measured) judge.compare(*before);
    for (size_t i = 0; i < standards.budget.size(); ++i) {
      if (judge.apply(standards.budget[i])) used.insert(i);
    }
  }
  record["baseline"] = !standards.baseline ? Json()
                                           : Json(was_measured        ? "compared"
                                                  : before != nullptr ? "error"
                                                                      : "added");
  record["instructions_before"] = was_measured ? before->at("instructions") : Json();
  record["regressions"] = std::move(judge.regressions);
  record["notes"] = std::move(judge.notes);
}

}  // namespace shaderprobe::batch
