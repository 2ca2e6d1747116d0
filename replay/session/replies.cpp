#include "replay/session/replies.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "instrument/limits.h"
#include "replay/session/worker.h"

namespace shaderprobe {
namespace {

[[noreturn]] void senseless(const std::string& why) {
  throw ReplayError("the replay worker's answer makes no sense: " + why);
}

template <class Read>
auto reading(const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    senseless(error.what());
  }
}

Event event_from(const Json& json) {
  using Three = std::array<uint32_t, 3>;
  return {json.at("id"),
          json.at("kind"),
          json.at("name"),
          json.at("parent"),
          json.value("vertices", 0U),
          json.value("instances", 0U),
          json.value("first_vertex", 0U),
          json.value("first_instance", 0U),
          json.value("indexed", false),
          json.value("target", ""),
          json.value("groups", Three{}),
          json.value("first_group", Three{}),
          json.value("mesh", false)};
}

}  // namespace

std::optional<Json> result_in_line(std::string_view line) {
  Json reply = parse_json(line);
  if (!reply.is_object()) return std::nullopt;
  if (reply.contains("result")) return std::move(reply["result"]);
  if (!reply["error"].is_string() || !reply["kind"].is_string()) return std::nullopt;
  throw WorkerFailure(reply["kind"], reply["error"]);
}

std::vector<Event> events_in(const Json& result) {
  std::vector<Event> events;
  for (const Json& json : result) events.push_back(reading([&] { return event_from(json); }));
  return events;
}

std::vector<Outputs::Resource> outputs_in(const Json& result, size_t bulk_bytes) {
  std::vector<Outputs::Resource> resources;
  for (const Json& item : result) {
    resources.push_back(reading([&] {
      return Outputs::Resource{item.at("name"), item.at("bytes")};
    }));
    if (resources.back().size > bulk_bytes) senseless("it sent less data than it said");
    bulk_bytes -= resources.back().size;
  }
  return resources;
}

std::optional<Image> image_in(const Json& result, std::span<const std::byte> bulk) {
  return reading([&]() -> std::optional<Image> {
    Image image{result.at("name"), result.at("format"), result.at("width"), result.at("height")};
    if (uint64_t{image.width} * image.height > limits::kCells) {
      throw InputError(fmt::format("a picture of {}x{} is over the limit of {} pixels", image.width,
                                   image.height, limits::kCells));
    }
    const TexelFormat format{result.at("packing"), result.at("number"), result.at("components"),
                             result.at("component_bytes"), result.at("bgra")};
    return decode_texels(image, format, bulk) ? std::optional(std::move(image)) : std::nullopt;
  });
}

}  // namespace shaderprobe
