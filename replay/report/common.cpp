#include "replay/report/common.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include <cmath>
#include "replay/text/text.h"

namespace shaderprobe {

Json provenance_to_json(const Provenance& info, std::string_view kind) {
  Json json = {{"format", kJsonFormat}, {"capture", info.capture}, {"device", info.device}};
  if (!kind.empty()) json["kind"] = kind;
  if (info.event) json["event"] = *info.event;
  if (info.frame) json["frame"] = *info.frame;
  json["fidelity"] = fidelity_to_json(info.fidelity);
  json["skipped"] = json["cut"] = Json::array();
  for (const auto& [event, reason] : info.skipped)
    json["skipped"].push_back({{"event", event}, {"reason", reason}});
  for (const uint32_t event : info.fidelity.cut_events)
    json["cut"].push_back({{"event", event}, {"reason", kLoopsWereCut}});
  std::vector<std::string> warnings = describe_skipped(info.skipped);
  add_warnings(warnings, info.warnings);
  json["warnings"] = warnings;
  if (!info.replaced.empty()) json["replaced"] = info.replaced;
  return json;
}

Provenance provenance_from_json(const Json& json) {
  try {
    Provenance info{json.value("capture", ""), json.value("device", "")};
    if (json.contains("event")) info.event = json["event"].get<uint32_t>();
    if (json.contains("frame")) info.frame = json["frame"].get<uint64_t>();
    info.fidelity = fidelity_from_json(json.at("fidelity"));
    info.fidelity.checked = !info.frame && !json.contains("failure");
    for (const Json& each : json.value("skipped", Json::array()))
      info.skip(each.at("event"), each.at("reason"));
    for (const Json& each : json.value("cut", Json::array()))
      info.fidelity.cut_events.push_back(each.at("event"));
    std::ranges::sort(info.fidelity.cut_events);
    info.warnings = json.value("warnings", std::vector<std::string>());
    for (const std::string& derived : describe_skipped(info.skipped))
      std::erase(info.warnings, derived);
    info.replaced = json.value("replaced", std::vector<std::string>());
    return info;
  } catch (const Json::exception&) {
    throw InputError("its capture, event or fidelity cannot be read");
  }
}

std::vector<std::string> describe_skipped(const std::vector<Skipped>& skipped) {
  std::map<std::string, std::vector<uint32_t>> by_reason;
  for (const auto& [event, reason] : skipped) by_reason[reason].push_back(event);
  std::vector<std::string> lines;
  for (const auto& [reason, events] : by_reason) {
    lines.push_back(events.size() == 1 ? fmt::format("event {} is left out: {}", events[0], reason)
                                       : fmt::format("{} events are left out, first {}: {}",
                                                     events.size(), events[0], reason));
  }
  return lines;
}

std::vector<std::string> warnings_of(const Provenance& info) {
  std::vector<std::string> warnings = describe_skipped(info.skipped);
  add_warnings(warnings, info.warnings);
  add_warnings(warnings, warnings_of(info.fidelity));
  return warnings;
}

std::vector<std::string> options_of(const Selection& selection) {
  std::vector<std::string> options;
  const auto add = [&](const char* name, const std::string& value) {
    options.insert(options.end(), {name, value});
  };
  if (const auto& at = selection.pixels; at && at->width == 1 && at->height == 1) {
    add("--pixel", fmt::format("{},{}", at->x, at->y));
  } else if (at) {
    add("--rect", fmt::format("{},{},{},{}", at->x, at->y, at->width, at->height));
  }
  for (const auto& [name, id] :
       {std::pair("--thread", selection.thread), {"--workgroup", selection.workgroup}}) {
    if (id) add(name, fmt::format("{},{},{}", (*id)[0], (*id)[1], (*id)[2]));
  }
  for (const auto& [name, number] : {std::pair("--vertex", selection.vertex),
                                     {"--instance", selection.instance},
                                     {"--primitive", selection.primitive},
                                     {"--sample", selection.sample},
                                     {"--layer", selection.layer}}) {
    if (number) add(name, std::to_string(*number));
  }
  if (selection.when) add("--when", selection.when->text);
  if (selection.marked) options.emplace_back("--marked");
  for (const Stage stage : selection.stages) add("--stage", std::string(name_of(stage)));
  return options;
}

Json milliseconds(std::optional<double> nanoseconds) {
  // To the picosecond, so that it reads back as it was written.
  return nanoseconds ? Json(std::round(*nanoseconds * 1e3) / 1e9) : Json();
}

Json timing_to_json(const Timing& timing) {
  return {{"clock", kClockNames[static_cast<size_t>(timing.clock)]},
          {"step", timing.calibration.step},
          {"bits", timing.calibration.bits},
          {"read_ticks", timing.calibration.read_ticks},
          {"probe_ticks", timing.probe_ticks},
          {"distortion", timing.distortion},
          {"repeats", timing.repeats},
          {"sampled", timing.sampled},
          {"spread", timing.spread},
          {"plain_ms", milliseconds(timing.plain_time)},
          {"probed_ms", milliseconds(timing.probed_time)},
          {"overhead", timing.overhead ? Json(*timing.overhead) : Json()}};
}

std::string timing_line(const Timing& timing) {
  std::string line =
      fmt::format("{} clock: step {}, {} repeat{}", kClockNames[static_cast<size_t>(timing.clock)],
                  timing.calibration.step, timing.repeats, timing.repeats == 1 ? "" : "s");
  if (timing.sampled < 1)
    line += fmt::format(" of {} of the invocations", percent(timing.sampled, 1));
  if (timing.repeats > 1) line += ", spread " + percent(timing.spread, 1);
  if (const auto overhead = timing.overhead) {
    line += fmt::format(", {:.2f}x the plain {}", *overhead, duration(*timing.plain_time));
  }
  return line;
}

}  // namespace shaderprobe
