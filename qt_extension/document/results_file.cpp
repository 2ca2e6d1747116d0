#include "qt_extension/document/results_file.h"

#include <QtEndian>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"
#include "replay/os/files.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/printf_report.h"
#include "replay/report/profile_report.h"
#include "replay/report/read_results.h"

namespace shaderprobe::ui {
namespace {

constexpr uint64_t kMostPackedBytes = uint64_t{1} << 30;

/// Base64 of the size, as 4 bytes from the highest, and a zlib stream.
template <class Item>
std::string pack(const std::vector<Item>& items) {
  const size_t size = items.size() * sizeof(Item);
  if (size > kMostPackedBytes) throw InputError("a picture of more than 1 GiB cannot be saved");
  return qCompress(reinterpret_cast<const uchar*>(items.data()), static_cast<int>(size), 1)
      .toBase64()
      .toStdString();
}

template <class Item>
std::vector<Item> unpack(const Json& json, const char* key, size_t per_cell = 1) {
  const uint64_t cells =
      uint64_t{json.at("width").get<uint32_t>()} * json.at("height").get<uint32_t>();
  const uint64_t count = std::min(cells, kMostPackedBytes) * per_cell;
  const QByteArray packed = QByteArray::fromBase64(QByteArray::fromStdString(json.at(key)));
  const bool fits = count > 0 && count <= kMostPackedBytes / sizeof(Item) && packed.size() > 4 &&
                    qFromBigEndian<uint32_t>(packed.data()) == count * sizeof(Item);
  const QByteArray bytes = fits ? qUncompress(packed) : QByteArray();
  if (!fits || static_cast<size_t>(bytes.size()) != count * sizeof(Item))
    throw InputError(std::string("its ") + key + " are damaged");
  std::vector<Item> items(count);
  std::memcpy(items.data(), bytes.data(), bytes.size());
  return items;
}

Json image_to_json(const Image& image) {
  Json json = {
      {"name", image.name},         {"format", image.format},         {"width", image.width},
      {"height", image.height},     {"components", image.components}, {"is_float", image.is_float},
      {"is_depth", image.is_depth}, {"texels", pack(image.texels)}};
  if (!image.integers.empty()) json["integers"] = pack(image.integers);
  return json;
}

Image image_from_json(const Json& json) {
  Image image{json.at("name"),       json.at("format"),
              json.at("width"),      json.at("height"),
              json.at("components"), json.at("is_float"),
              json.at("is_depth"),   unpack<std::array<float, 4>>(json, "texels")};
  if (json.contains("integers")) image.integers = unpack<std::array<int64_t, 4>>(json, "integers");
  if (image.components < 1 || image.components > 4) throw InputError("its picture is damaged");
  return image;
}

Watch watch_from_json(const Json& json) {
  Watch watch{provenance_from_json(json),
              enum_at<Stage>(json, "stage", kStageNames),
              json.at("variable"),
              json.at("type"),
              {},
              json.at("width"),
              json.at("height")};
  if (json.contains("line")) watch.line = {json.at("file"), json["line"]};
  for (const Json& component : json.at("components"))
    watch.components.push_back(component.at("name"));
  if (watch.components.size() > 32) throw InputError("its variable has too many components");
  watch.values = unpack<double>(json, "values", watch.components.size());
  watch.masks = unpack<uint32_t>(json, "masks");
  return watch;
}

template <class Value, class... Argument>
void set(Outcome<Value>& outcome, Argument&&... argument) {
  outcome.value = std::make_shared<Value>(std::forward<Argument>(argument)...);
}

bool is_ranking(const Json& json) {
  return json.contains("shaders") && json.contains("events") && !json.contains("invocations") &&
         !json.contains("truncated");
}

void read_parts(Results& results, const Json& json) {
  const Provenance about = provenance_from_json(json);
  FrameInfo frame{about.capture, about.device};
  const bool is_heatmap = json.contains("cells");
  if (json.contains("events") && !is_heatmap) frame.events = events_from_json(json);
  const auto event = std::ranges::find(frame.events, about.event.value_or(0), &Event::id);
  if (json.contains("state") && event != frame.events.end())
    set(results.event, *event, json["state"]);
  set(results.frame, std::move(frame));
  if (json.contains("picture")) set(results.picture, image_from_json(json["picture"]));
  if (json.contains("heatmap")) {
    const Json& map = json["heatmap"];
    set(results.heat, heatmap_from_json(map, unpack<uint64_t>(map, "cells")));
  }
  if (is_heatmap) set(results.heat, heatmap_from_json(json, json["cells"]));
  if (is_ranking(json)) set(results.ranking, ranking_from_json(json));
  if (json.contains("profile")) set(results.profile, profile_from_json(json["profile"]));
  if (json.contains("functions")) set(results.profile, profile_from_json(json));
  if (json.contains("watch")) set(results.watch, watch_from_json(json["watch"]));
  // The commands write these at the top.
  if (const Json& own = json.contains("printf") ? json["printf"] : json; own.contains("messages"))
    set(results.messages, messages_from_json(own));
  if (const Json& own = json.contains("check") ? json["check"] : json; own.contains("findings"))
    set(results.findings, check_from_json(own));
  if (json.contains("ranking")) set(results.ranking, ranking_from_json(json["ranking"]));
}

Results read(const std::string& text) {
  Results results;
  Json json;
  // A trace is read without a document of all its steps, so look for one before parsing.
  const bool looks_like_trace = text.find("\"steps\":") != std::string::npos;
  if (!looks_like_trace) json = parse_json(text);
  if (json.is_discarded()) throw InputError("it is not JSON, or is cut short");
  if (looks_like_trace) {
    Trace trace = read_trace_json(text, &json);
    set(results.trace, TraceResult{provenance_from_json(json), std::move(trace)});
  }
  if (json.at("format") != kJsonFormat)
    throw InputError("its format is not " + std::to_string(kJsonFormat) +
                     ", which this version reads");
  if (!looks_like_trace && !json.contains("invocations") && !json.contains("messages") &&
      !json.contains("findings") && !json.contains("cells") && !is_ranking(json))
    throw InputError(
        "it holds no trace, profile, heatmap, messages, findings or results of the panel");
  read_parts(results, json);
  return results;
}

}  // namespace

void save_results(const std::filesystem::path& path, const Results& results) {
  Provenance about{results.frame->capture, results.frame->device};
  if (results.event) about.event = results.event->event.id;
  Json head = provenance_to_json(results.trace ? results.trace->result.about : about);
  head.update(events_to_json(results.frame->events));
  if (results.event) head["state"] = Json::parse(results.event->state_json);
  if (results.picture) head["picture"] = image_to_json(results.picture->image);
  if (results.heat) {
    head["heatmap"] = heatmap_to_json(results.heat->map);
    head["heatmap"]["cells"] = pack(results.heat->map.cells);
  }
  if (results.profile) head["profile"] = profile_to_json(*results.profile);
  if (results.ranking) head["ranking"] = ranking_to_json(*results.ranking);
  if (results.watch) {
    const Watch& watch = results.watch->watch;
    (head["watch"] = watch_to_json(watch))
        .update({{"values", pack(watch.values)}, {"masks", pack(watch.masks)}});
  }
  if (results.findings) head["check"] = check_to_json(*results.findings);
  if (results.messages && results.messages->failure.empty()) {
    std::stringstream text;
    write_messages_json(text, *results.messages);
    head["printf"] = Json::parse(text);
  }
  const Trace none;
  os::write_atomically(path, [&](std::ostream& out) {
    write_trace_json(out, results.trace ? results.trace->result.trace : none, head);
  });
}

Results load_results(const std::filesystem::path& path) {
  const std::string text = os::read_file(path);
  try {
    return read(text);
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw InputError(path.string() + " cannot be opened: " + what.substr(what.find(']') + 2));
  } catch (const InputError& error) {
    throw InputError(path.string() + " cannot be opened: " + error.what());
  }
}

}  // namespace shaderprobe::ui
