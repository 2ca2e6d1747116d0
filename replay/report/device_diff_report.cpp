#include "replay/report/device_diff_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "replay/os/files.h"
#include "replay/report/cause_report.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_diff_report.h"
#include "replay/report/history_report.h"
#include "replay/report/packed.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

SavedRun::Patch patch_from_json(const Json& json) {
  SavedRun::Patch patch{{json.at("resource"), json.at("mip"), json.at("layer")},
                        json.at("of").at(0),
                        json.at("of").at(1),
                        {json.at("x"), json.at("y"), json.at("width"), json.at("height")},
                        unpack<std::array<float, 4>>(json, "texels")};
  const PixelBox& box = patch.box;
  if (uint64_t{patch.whole_width} * patch.whole_height > limits::kCells ||
      uint64_t{box.x} + box.width > patch.whole_width ||
      uint64_t{box.y} + box.height > patch.whole_height)
    throw InputError("a picture lies outside its image");
  return patch;
}

/// What the other machine must run for its trace of that place. Empty if no trace would help.
std::string command_for_trace(const DeviceDiff::Parting& parting, const std::string& capture) {
  if (parting.line || parting.shader.empty() || !parting.is_image) return {};
  return fmt::format("shaderprobe diff {} --save run.json --event {} {} {},{}", capture,
                     parting.event, parting.kind == "draw" ? "--pixel" : "--thread",
                     parting.example[0], parting.example[1]);
}

}  // namespace

void write_saved_run(std::ostream& out, const SavedRun& saved) {
  Json json = provenance_to_json(saved.info, "run");
  json.update(
      {{"driver", saved.driver}, {"capture_hash", saved.capture_hash}, {"events", Json::array()}});
  for (const SavedRun::Step& step : saved.steps) {
    Json& own = json["events"].emplace_back(
        Json{{"event", step.event}, {"patches", Json::array()}, {"traces", Json::array()}});
    for (const auto& [of, whole_width, whole_height, box, texels] : step.patches) {
      own["patches"].push_back({{"resource", of.resource},
                                {"mip", of.mip},
                                {"layer", of.layer},
                                {"of", {whole_width, whole_height}},
                                {"x", box.x},
                                {"y", box.y},
                                {"width", box.width},
                                {"height", box.height},
                                {"texels", pack(texels)}});
    }
    for (const std::string& text : step.traces)
      own["traces"].push_back({{"width", text.size()},
                               {"height", 1},
                               {"text", pack_bytes(std::as_bytes(std::span(text)))}});
  }
  out << dump(json) << '\n';
}

SavedRun load_saved_run(const std::filesystem::path& path) {
  const Json json = parse_json(os::read_file(path));
  if (!json.is_object() || json.value("kind", Json()) != "run")
    throw InputError(path.string() + " is neither a capture nor a run that `diff --save` wrote");
  if (json.value("format", Json()) != kJsonFormat)
    throw InputError(path.string() + " is of a later version of shaderprobe");
  try {
    SavedRun saved{provenance_from_json(json), json.at("driver"), json.at("capture_hash")};
    for (const Json& own : json.at("events")) {
      SavedRun::Step& step = saved.steps.emplace_back(SavedRun::Step{own.at("event")});
      for (const Json& patch : own.at("patches")) step.patches.push_back(patch_from_json(patch));
      for (const Json& trace : own.at("traces"))
        step.traces.push_back(unpack_bytes(trace, "text", 1));
    }
    return saved;
  } catch (const Json::exception& error) {
    throw InputError(path.string() + " is damaged: " + error.what());
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

void write_diff_text(std::ostream& out, const DeviceDiff& diff, const std::string& capture) {
  out << printable("Here:  " + diff.info[0].device) << '\n'
      << printable("There: " + diff.info[1].device) << "\n\n";
  if (!diff.parting)
    return void(out << (diff.same() ? "They agree, but for rounding.\n"
                                    : "They agree in all that could be compared.\n"));
  const DeviceDiff::Parting& parting = *diff.parting;
  const std::string place = parting.is_image
                                ? fmt::format("{},{}", parting.example[0], parting.example[1])
                                : fmt::format("byte {}", 4 * parting.example[0]);
  out << printable(fmt::format(
             "They part in {}.",
             title_of({{parting.event, parting.event}, parting.kind, "", parting.shader})))
      << '\n'
      << printable(fmt::format("{} {} of {} differ. At {} it is {} here, and {} there.",
                               grouped(parting.count), parting.is_image ? "pixel(s)" : "word(s)",
                               parting.resource, place, numbers_text(parting.values[0]),
                               numbers_text(parting.values[1])))
      << '\n';
  if (!parting.suspects.empty()) out << "\nThe likely cause, as `check` finds it there:\n";
  for (const Finding& each : parting.suspects) {
    out << printable(fmt::format("{}:{}: {}", each.file, each.line, describe(each))) << "\n    "
        << printable(each.source) << "\n    " << printable(operands_text(each)) << '\n';
  }
  if (const std::string command = command_for_trace(parting, capture); !command.empty())
    out << "\nNo saved trace shows the other device's values. For those, run this on the other "
           "machine:\n    "
        << printable(command) << '\n';
  if (!parting.line) return;
  const DeviceDiff::Line& line = *parting.line;
  const auto write_value = [&](const std::string& name, const std::string& here,
                               const std::string& there) {
    out << printable(fmt::format("    {} is {} here, and {} there", name, value_text(here, there),
                                 value_text(there, here)))
        << '\n';
  };
  out << '\n'
      << printable(fmt::format("The first line that differs is {}:{}, with {}:", line.file,
                               line.line, fmt::join(options_of(line.selection), " ")))
      << "\n    " << printable(line.source) << '\n';
  write_value(line.name, line.values[0], line.values[1]);
  if (!line.inputs.empty()) out << "Its inputs differ already:\n";
  for (const auto& [name, here, there] : line.inputs) write_value(name, here, there);
}

Json diff_to_json(const DeviceDiff& diff, const std::string& capture) {
  Json json = diff_head(diff.info, diff.same());
  json["parting"] = nullptr;
  if (!diff.parting) return json;
  const DeviceDiff::Parting& parting = *diff.parting;
  const PixelBox& box = parting.bounds;
  Json& own = json["parting"] = {{"event", parting.event},
                                 {"kind", parting.kind},
                                 {"shader", parting.shader},
                                 {"resource", parting.resource},
                                 {"count", parting.count},
                                 {"bounds", {box.x, box.y, box.width, box.height}},
                                 {"example", parting.example},
                                 {"a", numbers_to_json(parting.values[0])},
                                 {"b", numbers_to_json(parting.values[1])},
                                 {"line", nullptr},
                                 {"suspects", Json::array()}};
  for (const Finding& each : parting.suspects) own["suspects"].push_back(finding_to_json(each));
  if (const std::string command = command_for_trace(parting, capture); !command.empty())
    own["command"] = command;
  if (!parting.line) return json;
  const DeviceDiff::Line& line = *parting.line;
  own["line"] = {{"file", line.file},
                 {"line", line.line},
                 {"source", line.source},
                 {"name", line.name},
                 {"a", parse_json(line.values[0])},
                 {"b", parse_json(line.values[1])},
                 {"select", fmt::format("{}", fmt::join(options_of(line.selection), " "))},
                 {"inputs", Json::array()}};
  for (const auto& [name, here, there] : line.inputs)
    own["line"]["inputs"].push_back(
        {{"name", name}, {"a", parse_json(here)}, {"b", parse_json(there)}});
  return json;
}

}  // namespace shaderprobe
