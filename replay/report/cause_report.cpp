#include "replay/report/cause_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "instrument/compile/settings.h"
#include "instrument/error.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

std::string with_digits(const Json& value, int digits) {
  if (value.is_number_float()) return fmt::format("{:.{}g}", value.get<double>(), digits);
  if (value.is_string()) return value;
  if (!value.is_structured()) return value.is_null() ? "none" : dump(value);
  std::vector<std::string> parts;
  for (const Json& part : value) parts.push_back(with_digits(part, digits));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

Json id_to_json(std::optional<uint32_t> id) {
  return id ? Json(*id) : Json();
}

}  // namespace

std::string value_text(const std::string& value, const std::string& other) {
  constexpr size_t kLength = 120;
  const Json own = parse_json(value), theirs = parse_json(other);
  const std::string text = with_digits(own, with_digits(own, 4) != with_digits(theirs, 4) ? 4 : 9);
  return text.size() > kLength ? text.substr(0, kLength) + "..." : text;
}

std::string title_of(const DifferingEvent& event) {
  const auto& [old, now] = event.events;
  std::string text = !now ? fmt::format("event {} of the first capture", old.value_or(0))
                          : fmt::format("event {}", *now);
  if (old && now && old != now) text += fmt::format(" (was {})", *old);
  if (!event.marker.empty()) text += " in " + event.marker;
  const std::string kind = event.kind == "begin-pass" ? "pass's start"
                           : event.kind == "end-pass" ? "pass's end"
                                                      : event.kind;
  return text + ", a " + kind + (event.shader.empty() ? "" : " with " + event.shader);
}

std::string describe(const Alteration& alteration) {
  const auto& [old, now] = alteration.values;
  const std::string stage = alteration.stage ? std::string(name_of(*alteration.stage)) + " " : "";
  if (alteration.kind == Alteration::Kind::Shader) return "the " + stage + "shader has changed";
  if (alteration.name == "added" || alteration.name == "removed") return "it is " + alteration.name;
  const std::string place =
      alteration.line != 0 ? fmt::format(", {}:{}", alteration.file, alteration.line) : "";
  return fmt::format("{}: {} -> {} ({}{}{})", alteration.name, value_text(old, now),
                     value_text(now, old), kAlterationNames[static_cast<size_t>(alteration.kind)],
                     stage.empty() ? "" : " of the " + stage + "shader", place);
}

std::string cost_line(const DifferingEvent& event) {
  const auto [old, now] = event.instructions;
  const bool is_paired = event.events[0] && event.events[1];
  if (!is_paired || 20 * (std::max(old, now) - std::min(old, now)) <= std::min(old, now)) return {};
  return fmt::format("It runs {} instructions, and ran {}", grouped(now), grouped(old));
}

std::string list_events(const std::vector<DifferingEvent>& events) {
  constexpr size_t kListed = 12;
  std::map<std::string, std::vector<uint32_t>> kinds;
  for (const DifferingEvent& event : events)
    kinds[event.kind].push_back(event.events[1].value_or(event.events[0].value_or(0)));
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [kind, ids] : kinds) {
    parts.push_back(fmt::format(
        "{} {}{}", kind, fmt::join(std::span(ids).first(std::min(ids.size(), kListed)), ", "),
        ids.size() > kListed ? fmt::format(" and {} more", ids.size() - kListed) : ""));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<CauseGroup> group_causes(const std::vector<DifferingEvent>& causes) {
  std::vector<CauseGroup> groups;
  std::map<std::string, size_t> known;
  for (const DifferingEvent& cause : causes) {
    // Each shader without names has its own for one value.
    std::string key;
    for (const Alteration& each : cause.alterations)
      key += fmt::format("{} {} {}\n", is_made_up(each.name) ? "" : each.name, each.values[0],
                         each.values[1]);
    const bool stands_alone = key.empty() || !cause.events[0] || !cause.events[1];
    const size_t index =
        stands_alone ? groups.size() : known.try_emplace(key, groups.size()).first->second;
    index == groups.size() ? groups.push_back({&cause}) : groups[index].others.push_back(cause);
  }
  return groups;
}

Json alteration_to_json(const Alteration& alteration) {
  Json json = {{"kind", kAlterationNames[static_cast<size_t>(alteration.kind)]},
               {"name", alteration.name},
               {"a", parse_json(alteration.values[0])},
               {"b", parse_json(alteration.values[1])}};
  if (alteration.stage) json["stage"] = name_of(*alteration.stage);
  if (alteration.line != 0) json.update({{"file", alteration.file}, {"line", alteration.line}});
  if (!alteration.patch.empty()) json["patch"] = alteration.patch;
  return json;
}

Json differing_event_to_json(const DifferingEvent& event, bool is_cause) {
  Json json = {{"event_a", id_to_json(event.events[0])},
               {"event_b", id_to_json(event.events[1])},
               {"kind", event.kind},
               {"marker", event.marker},
               {"shader", event.shader},
               {"instructions", event.instructions}};
  for (const Alteration& alteration : event.unconfirmed)
    json["unconfirmed"].push_back(alteration_to_json(alteration));
  if (!is_cause) return json;
  json["changes"] = Json::array();
  for (const Alteration& alteration : event.alterations)
    json["changes"].push_back(alteration_to_json(alteration));
  return json;
}

DifferingEvent differing_event_from_json(const Json& json) {
  const auto id = [&](const char* key) {
    return json.at(key).is_null() ? std::nullopt : std::optional<uint32_t>(json[key]);
  };
  DifferingEvent event{{id("event_a"), id("event_b")},
                       json.at("kind"),
                       json.at("marker"),
                       json.at("shader"),
                       json.at("instructions")};
  for (const Json& change : json.value("changes", Json::array())) {
    const auto kind =
        enum_named<Alteration::Kind>(kAlterationNames, change.at("kind").get<std::string>());
    if (!kind) throw InputError("a change is of no known kind");
    event.alterations.push_back({*kind,
                                 change.at("name"),
                                 {dump(change.at("a")), dump(change.at("b"))},
                                 enum_named<Stage>(kStageNames, change.value("stage", ""))});
  }
  return event;
}

}  // namespace shaderprobe
