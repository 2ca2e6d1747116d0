#include "replay/report/common.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "replay/report/text.h"

namespace shaderprobe {

Json provenance_to_json(const Provenance& about) {
  Json json = {{"format", kJsonFormat}, {"capture", about.capture}, {"device", about.device}};
  if (about.event) json["event"] = *about.event;
  if (about.frame) json["frame"] = *about.frame;
  const Fidelity& fidelity = about.fidelity;
  json["fidelity"] = {
      {"identical", fidelity.checked ? Json(fidelity.identical) : Json()},
      {"deterministic", fidelity.deterministic ? Json(*fidelity.deterministic) : Json()},
      {"recomputed", fidelity.recomputed},
      {"compared_bytes", fidelity.compared_bytes},
      {"differing_bytes", fidelity.differing_bytes},
      {"differing_resources", fidelity.differing_resources}};
  if (!fidelity.uncaptured.empty()) json["fidelity"]["uncaptured"] = fidelity.uncaptured;
  json["warnings"] = about.warnings;
  if (!about.replaced.empty()) json["replaced"] = about.replaced;
  return json;
}

Provenance provenance_from_json(const Json& json) {
  try {
    Provenance about{json.value("capture", ""), json.value("device", "")};
    if (json.contains("event")) about.event = json["event"].get<uint32_t>();
    const Json& fidelity = json.at("fidelity");
    about.fidelity = {fidelity.at("identical").is_null() || fidelity["identical"].get<bool>(),
                      std::nullopt,
                      fidelity.value("recomputed", false),
                      fidelity.value("compared_bytes", uint64_t{0}),
                      fidelity.value("differing_bytes", uint64_t{0}),
                      fidelity.value("differing_resources", std::vector<std::string>())};
    about.fidelity.checked = !fidelity["identical"].is_null();
    about.fidelity.uncaptured = fidelity.value("uncaptured", std::vector<std::string>());
    if (json.contains("frame")) about.frame = json["frame"].get<uint64_t>();
    if (fidelity.value("deterministic", Json()).is_boolean()) {
      about.fidelity.deterministic = fidelity["deterministic"].get<bool>();
    }
    about.warnings = json.value("warnings", std::vector<std::string>());
    about.replaced = json.value("replaced", std::vector<std::string>());
    return about;
  } catch (const Json::exception&) {
    throw InputError("its capture, event or fidelity cannot be read");
  }
}

std::vector<std::string> warnings_of(const Provenance& about) {
  std::vector<std::string> warnings = about.warnings;
  if (!about.fidelity.identical) warnings.push_back(about.fidelity.warning());
  if (!about.fidelity.uncaptured.empty()) {
    warnings.push_back(
        fmt::format("the driver dropped {} as unused, so the capture has no value for it; what is "
                    "shown of it, and what is computed "
                    "from it, is not the program's",
                    fmt::join(about.fidelity.uncaptured, ", ")));
  }
  return warnings;
}

std::string fidelity_line(const Fidelity& fidelity) {
  if (!fidelity.checked) return "Fidelity: unchecked, as there is no plain run to compare with.";
  if (!fidelity.identical) return "Fidelity: " + printable(fidelity.warning()) + ".";
  if (fidelity.recomputed) {
    return "Fidelity: the outputs are identical to a plain replay's. To keep them so, sums and "
           "products\n"
           "are shown from a copy of the arithmetic, which may round otherwise; --no-recompute "
           "shows their own.";
  }
  if (fidelity.compared_bytes == 0)
    return "Fidelity: there is no target or bound resource to compare.";
  return "Fidelity: the outputs are identical to a plain replay's.";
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
  return nanoseconds ? Json(*nanoseconds / 1e6) : Json();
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
