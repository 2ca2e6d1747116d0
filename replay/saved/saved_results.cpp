#include "replay/saved/saved_results.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/trace/trace_json.h"
#include "replay/os/files.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/packed.h"
#include "replay/report/printf_report.h"
#include "replay/report/profile_report.h"
#include "replay/report/read_results.h"

namespace shaderprobe {
namespace {

Json image_to_json(const Image& image) {
  Json json = {
      {"name", image.name},         {"format", image.format},         {"width", image.width},
      {"height", image.height},     {"components", image.components}, {"is_float", image.is_float},
      {"is_depth", image.is_depth}, {"texels", pack(image.texels)}};
  if (!image.integers.empty()) json["integers"] = pack(image.integers);
  return json;
}

Image image_from_json(const Json& json) {
  Image image{.name = json.at("name"),
              .format = json.at("format"),
              .width = json.at("width"),
              .height = json.at("height"),
              .components = json.at("components"),
              .is_float = json.at("is_float"),
              .is_depth = json.at("is_depth"),
              .texels = unpack<std::array<float, 4>>(json, "texels")};
  if (json.contains("integers")) image.integers = unpack<std::array<int64_t, 4>>(json, "integers");
  if (image.components < 1 || image.components > 4) throw InputError("its picture is damaged");
  return image;
}

template <class Result>
void set(std::shared_ptr<const Result>& to, Result result) {
  to = std::make_shared<Result>(std::move(result));
}

/// The field that the panel would save a command's result in, or nothing. Files need not have a
/// "kind", and both a profile's and a ranking's is "profile".
std::string field_for(const Json& json) {
  if (json.contains("functions")) return "profile";
  if (json.value("kind", "") == "why" && json.contains("chain")) return "why";
  if (json.contains("cells")) return "heatmap";
  if (json.contains("messages")) return "printf";
  if (json.contains("findings")) return "check";
  if (json.contains("shaders") && json.contains("events")) return "ranking";
  return json.contains("values") ? json.value("kind", "") : "";
}

void read_field(SavedResults& results, const std::string& field, const Json& json) {
  if (field == "state") return set(results.state, json);
  if (field == "picture") return set(results.picture, image_from_json(json));
  if (field == "profile") return set(results.profile, profile_from_json(json));
  if (field == "ranking") return set(results.ranking, ranking_from_json(json));
  if (field == "printf") return set(results.messages, messages_from_json(json));
  if (field == "check") return set(results.findings, check_from_json(json));
  if (field == "heatmap") {
    const Json& cells = json.at("cells");
    return set(results.heatmap,
               heatmap_from_json(json, cells.is_string() ? unpack<uint64_t>(json, "cells")
                                                         : cells.get<std::vector<uint64_t>>()));
  }
  if (json.contains("format")) results.others[field] = json;
}

SavedResults read_saved(const std::string& text) {
  SavedResults results;
  Json json;
  // A trace is read without a document of all its steps, so look for one before parsing.
  if (text.find("\"steps\":") != std::string::npos) {
    Trace trace = read_trace_json(text, &json);
    set(results.trace, TraceResult{provenance_from_json(json), std::move(trace)});
  } else {
    json = parse_json(text);
  }
  if (json.is_discarded()) throw InputError("it is not JSON, or is cut short");
  if (json.at("format") != kJsonFormat)
    throw InputError("its format is not " + std::to_string(kJsonFormat) +
                     ", which this version reads");
  const bool is_trace = results.trace || json.contains("truncated");
  const std::string own = is_trace ? "" : field_for(json);
  if (!is_trace && own.empty())
    throw InputError(
        "it holds no trace, profile, heatmap, messages, findings or results of the panel");
  results.info = provenance_from_json(json);
  if (json.contains("events") && own != "heatmap") results.events = events_from_json(json);
  if (!is_trace) read_field(results, own, json);
  for (const auto& [field, value] : json.items()) {
    if (is_trace && value.is_object()) read_field(results, field, value);
  }
  return results;
}

}  // namespace

void save_results(const std::filesystem::path& path, const SavedResults& results) {
  Json head = provenance_to_json(results.trace ? results.trace->info : results.info, "ui");
  head["events"] = events_to_json(results.events)["events"];
  if (results.state) head["state"] = *results.state;
  if (results.picture) head["picture"] = image_to_json(*results.picture);
  if (results.heatmap)
    (head["heatmap"] = heatmap_to_json(*results.heatmap))["cells"] = pack(results.heatmap->cells);
  if (results.profile) head["profile"] = profile_to_json(*results.profile);
  if (results.ranking) head["ranking"] = ranking_to_json(*results.ranking);
  if (results.findings) head["check"] = check_to_json(*results.findings);
  if (results.messages && results.messages->failure.empty()) {
    std::stringstream text;
    write_messages_json(text, *results.messages);
    head["printf"] = Json::parse(text);
  }
  for (const auto& [kind, json] : results.others) head[kind] = json;
  const Trace none;
  os::write_atomically(path, [&](std::ostream& out) {
    write_trace_json(out, results.trace ? results.trace->trace : none, head);
  });
}

void load_results(const std::filesystem::path& path, const std::function<void(SavedResults)>& use) {
  const std::string text = os::read_file(path);
  try {
    use(read_saved(text));
  } catch (const Json::exception& error) {
    // Its message starts with an id in brackets.
    const std::string what = error.what();
    throw InputError(path.string() + " cannot be opened: " + what.substr(what.find(']') + 2));
  } catch (const InputError& error) {
    throw InputError(path.string() + " cannot be opened: " + error.what());
  }
}

}  // namespace shaderprobe
