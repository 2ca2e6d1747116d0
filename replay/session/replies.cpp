#include "replay/session/replies.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "instrument/limits.h"
#include "replay/session/worker.h"

namespace shaderprobe {
namespace {

[[noreturn]] void throw_bad_reply(const std::string& why) {
  throw ReplayError("the replay worker's answer makes no sense: " + why);
}

template <class Read>
auto reading(const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw_bad_reply(error.what());
  }
}

TexelFormat format_from(const Json& json) {
  return {json.at("packing"), json.at("number"), json.at("components"), json.at("component_bytes"),
          json.at("bgra")};
}

Event event_from(const Json& json) {
  using Three = std::array<uint32_t, 3>;
  return {.id = json.at("id"),
          .kind = json.at("kind"),
          .name = json.at("name"),
          .parent = json.at("parent"),
          .vertices = json.value("vertices", 0U),
          .instances = json.value("instances", 0U),
          .first_vertex = json.value("first_vertex", 0U),
          .first_instance = json.value("first_instance", 0U),
          .indexed = json.value("indexed", false),
          .target = json.value("target", ""),
          .groups = json.value("groups", Three{}),
          .first_group = json.value("first_group", Three{}),
          .is_mesh = json.value("mesh", false)};
}

Resource resource_from(const Json& json) {
  Resource resource{.id = json.at("id"),
                    .name = json.at("name"),
                    .is_named = json.at("named"),
                    .bytes = json.at("bytes"),
                    .format = json.value("format", ""),
                    .width = json.value("width", 0U),
                    .height = json.value("height", 0U),
                    .depth = json.value("depth", 0U),
                    .mips = json.value("mips", 0U),
                    .layers = json.value("layers", 0U),
                    .samples = json.value("samples", 0U)};
  for (const Json& use : json.at("uses")) resource.uses.push_back({use.at(0), use.at(1)});
  return resource;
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

Output output_from_json(const Json& json) {
  Output output{json.at("name"), json.at("bytes"), json.value("resource", uint64_t{0})};
  if (!json.contains("width")) return output;
  output.image = {.format = format_from(json),
                  .width = json.at("width"),
                  .height = json.at("height"),
                  .depth = json.at("depth"),
                  .mip = json.at("mip"),
                  .first_layer = json.at("layer"),
                  .layers = json.at("layers"),
                  .samples = json.at("samples"),
                  .is_target = json.value("target", false),
                  .is_bottom_up = json.value("bottom_up", false)};
  return output;
}

Json output_to_json(const Output& output) {
  Json json = {{"name", output.name}, {"bytes", output.size}};
  if (!output.image) return json;
  const Output::Layout& image = *output.image;
  json.update({{"width", image.width},
               {"height", image.height},
               {"depth", image.depth},
               {"mip", image.mip},
               {"layer", image.first_layer},
               {"layers", image.layers},
               {"samples", image.samples},
               {"packing", image.format.packing},
               {"number", image.format.number},
               {"components", image.format.components},
               {"component_bytes", image.format.component_bytes},
               {"bgra", image.format.bgra}});
  return json;
}

std::map<uint64_t, Resource> resources_in(const Json& result) {
  std::map<uint64_t, Resource> resources;
  for (const Json& item : result) reading([&] { resources[item.at("id")] = resource_from(item); });
  return resources;
}

Ending ending_in(const Json& result) {
  return reading([&] { return Ending{result.at("presented"), result.at("bottom_up")}; });
}

std::optional<std::vector<TransferRegion>> regions_in(const Json& result) {
  if (result.is_null()) return std::nullopt;
  const auto side = [](const Json& json) {
    return TransferRegion::Side{{json.at("resource"), json.at("mip"), json.at("layer")},
                                json.at("corners")};
  };
  std::vector<TransferRegion> regions;
  for (const Json& json : result) {
    regions.push_back(reading([&] {
      return TransferRegion{
          side(json.at("to")),
          json.at("from").is_null() ? std::nullopt : std::optional(side(json["from"])),
          json.at("layers")};
    }));
  }
  return regions;
}

std::vector<Output> outputs_in(const Json& result, size_t bulk_bytes) {
  std::vector<Output> resources;
  for (const Json& item : result) {
    resources.push_back(reading([&] { return output_from_json(item); }));
    if (resources.back().size > bulk_bytes) throw_bad_reply("it sent less data than it said");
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
    const TexelFormat format = format_from(result);
    return decode_texels(image, format, bulk) ? std::optional(std::move(image)) : std::nullopt;
  });
}

}  // namespace shaderprobe
