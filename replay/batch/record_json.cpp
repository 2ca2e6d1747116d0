#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"
#include "replay/batch/record.h"
#include "replay/report/cause_report.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/session/replies.h"

namespace shaderprobe::batch {
namespace {

constexpr std::array<std::string_view, 7> kRegressionNames = {
    "instructions", "total", "finding", "picture", "time", "budget", "uncompared"};
constexpr std::array<std::string_view, 3> kBaselineNames = {"compared", "added", "error"};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
void put(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

template <class T>
void take(const Json& json, const char* key, std::optional<T>& value) {
  if (const auto found = json.find(key); found != json.end() && !found->is_null())
    value = found->template get<T>();
}

template <class Item, class Write>
Json list_to_json(const std::vector<Item>& items, const Write& write) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(write(item));
  return list;
}

template <class Item>
std::vector<Item> list_from_json(const Json& list, Item (*read)(const Json&)) {
  std::vector<Item> items;
  for (const Json& json : list) items.push_back(read(json));
  return items;
}

std::optional<SourceLine> line_from_json(const Json& json) {
  if (json.value("file", Json()).is_null()) return std::nullopt;
  return SourceLine{json.at("file"), json.at("line")};
}

Json code_to_json(const CodeCost& code) {
  Json json = {{"name", code.name}};
  if (code.place) json.update({{"file", code.place->file}, {"line", code.place->line}});
  json.update({{"calls", code.calls},
               {"total_instructions", code.total_instructions},
               {"self_instructions", code.self_instructions}});
  put(json, "iterations", code.iterations);
  put(json, "total_ticks", code.total_ticks);
  put(json, "self_ticks", code.self_ticks);
  put(json, "saving", code.saving);
  put(json, "saving_method", code.saving_method);
  put(json, "before", code.before);
  return json;
}

CodeCost code_from_json(const Json& json) {
  CodeCost code{.name = json.at("name"),
                .place = line_from_json(json),
                .calls = json.at("calls"),
                .total_instructions = json.at("total_instructions"),
                .self_instructions = json.at("self_instructions")};
  take(json, "iterations", code.iterations);
  take(json, "total_ticks", code.total_ticks);
  take(json, "self_ticks", code.self_ticks);
  take(json, "saving", code.saving);
  take(json, "saving_method", code.saving_method);
  take(json, "before", code.before);
  return code;
}

Json shader_to_json(const ShaderRecord& shader) {
  return {{"stage", name_of(shader.stage)},
          {"name", shader.name},
          {"invocations", shader.invocations},
          {"instructions", shader.instructions},
          {"functions", list_to_json(shader.functions, code_to_json)},
          {"loops", list_to_json(shader.loops, code_to_json)}};
}

ShaderRecord shader_from_json(const Json& json) {
  return {.stage = enum_at<Stage>(json, "stage", kStageNames),
          .name = json.at("name"),
          .invocations = json.at("invocations"),
          .instructions = json.at("instructions"),
          .functions = list_from_json(json.at("functions"), code_from_json),
          .loops = list_from_json(json.at("loops"), code_from_json)};
}

Json event_to_json(const EventRecord& event) {
  Json json = {{"id", event.id},
               {"kind", event.kind},
               {"marker", event.marker},
               {"target", event.target},
               {"size", event.size},
               {"instructions", event.instructions},
               {"shaders", list_to_json(event.shaders, shader_to_json)}};
  if (event.gpu_ms) json.update({{"gpu_ms", *event.gpu_ms}, {"spread_ms", event.spread_ms}});
  if (const auto& before = event.before) {
    json["before"] = {{"id", before->id},
                      {"instructions", before->instructions},
                      {"gpu_ms", or_null(before->gpu_ms)}};
  }
  return json;
}

EventRecord event_from_json(const Json& json) {
  EventRecord event{.id = json.at("id"),
                    .kind = json.at("kind"),
                    .marker = json.at("marker"),
                    .target = json.at("target"),
                    .size = json.at("size"),
                    .instructions = json.at("instructions"),
                    .shaders = list_from_json(json.at("shaders"), shader_from_json),
                    .spread_ms = json.value("spread_ms", 0.0)};
  take(json, "gpu_ms", event.gpu_ms);
  if (const auto before = json.find("before"); before != json.end()) {
    event.before = {before->at("id"), before->at("instructions")};
    take(*before, "gpu_ms", event.before->gpu_ms);
  }
  return event;
}

Json hashed_to_json(const OutputRecord& record) {
  Json json = output_to_json(record.output);
  json.update({{"hash", record.hash}, {"stable", record.is_stable}});
  if (record.use)
    json.update({{"named", record.use->is_named}, {"first_use", record.use->first_event}});
  return json;
}

OutputRecord hashed_from_json(const Json& json) {
  OutputRecord record{output_from_json(json), json.at("hash"), json.at("stable")};
  if (json.contains("named")) record.use = {json.at("named"), json.at("first_use")};
  return record;
}

Regression regression_from_json(const Json& json) {
  Regression regression{.kind = enum_at<Regression::Kind>(json, "kind", kRegressionNames),
                        .marker = json.at("marker"),
                        .place = line_from_json(json),
                        .text = json.at("text"),
                        .command = json.at("command")};
  take(json, "event", regression.event);
  take(json, "function", regression.function);
  return regression;
}

}  // namespace

Json record_to_json(const Record& record) {
  Json json = {{"format", kJsonFormat},
               {"name", record.name},
               {"path", record.path},
               {"shell_path", record.shell_path},
               {"status", record.measured ? "ok" : "error"}};
  if (!record.member.empty())
    json.update({{"member", record.member}, {"shell_member", record.shell_member}});
  if (!record.key.empty()) json["key"] = record.key;
  if (const auto& measured = record.measured) {
    json.update(provenance_to_json(measured->info));
    json.erase("capture");
    json.update({{"driver", measured->driver}, {"instructions", measured->instructions}});
    json["outputs"] = list_to_json(measured->outputs, hashed_to_json);
    json["findings"] = list_to_json(measured->findings, finding_to_json);
    json["events"] = list_to_json(measured->events, event_to_json);
    json["checked"] = measured->checked;
  } else {
    json["error"] = record.error;
  }

  const Verdict& verdict = record.verdict;
  json["baseline"] =
      verdict.baseline ? Json(kBaselineNames[static_cast<size_t>(*verdict.baseline)]) : Json();
  json["instructions_before"] = or_null(verdict.instructions_before);
  json["regressions"] = list_to_json(verdict.regressions, [&](const Regression& each) {
    return Json{{"kind", kRegressionNames[static_cast<size_t>(each.kind)]},
                {"capture", record.name},
                {"event", or_null(each.event)},
                {"marker", each.marker},
                {"function", or_null(each.function)},
                {"file", each.place ? Json(each.place->file) : Json()},
                {"line", each.place ? Json(each.place->line) : Json()},
                {"text", each.text},
                {"command", each.command}};
  });
  json["causes"] = list_to_json(verdict.causes, [](const DifferingEvent& each) {
    return differing_event_to_json(each, true);
  });
  json["effects"] = list_to_json(verdict.effects, [](const DifferingEvent& each) {
    return differing_event_to_json(each, false);
  });
  json["notes"] = verdict.notes;
  return json;
}

Record record_from_json(const Json& json) {
  Record record{.name = json.at("name"), .key = json.value("key", "")};
  record.set_source(json.at("path"), json.value("member", ""));
  record.shell_path = json.value("shell_path", record.shell_path);
  record.shell_member = json.value("shell_member", record.shell_member);
  if (json.at("status") == "ok") {
    record.measured = {.info = provenance_from_json(json),
                       .driver = json.at("driver"),
                       .instructions = json.at("instructions"),
                       .outputs = list_from_json(json.at("outputs"), hashed_from_json),
                       .findings = list_from_json(json.at("findings"), finding_from_json),
                       .events = list_from_json(json.at("events"), event_from_json)};
    record.measured->checked = json.value("checked", record.measured->checked);
  } else {
    record.error = json.at("error");
  }

  // A run that was killed has not judged its records.
  Verdict& verdict = record.verdict;
  if (!json.value("baseline", Json()).is_null())
    verdict.baseline = enum_at<Verdict::Baseline>(json, "baseline", kBaselineNames);
  take(json, "instructions_before", verdict.instructions_before);
  if (json.contains("regressions"))
    verdict.regressions = list_from_json(json["regressions"], regression_from_json);
  verdict.causes = list_from_json(json.value("causes", Json::array()), differing_event_from_json);
  verdict.effects = list_from_json(json.value("effects", Json::array()), differing_event_from_json);
  verdict.notes = json.value("notes", std::vector<std::string>());
  return record;
}

}  // namespace shaderprobe::batch
