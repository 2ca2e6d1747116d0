#include "replay/history/texel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace shaderprobe {
namespace {

Subimage view_in(const Json& view) {
  return {view.at("id"), view.value("mip", 0U), view.value("layer", 0U)};
}

std::optional<Subimage> written_by_shaders(Session& session, uint32_t event) {
  const Json state = session.state(event);
  if (!state.value("targets", Json::array()).empty()) return view_in(state["targets"][0]);
  if (state.contains("depth_target") && !state["depth_target"].is_null())
    return view_in(state["depth_target"]);
  for (const Json& shader : state.at("shaders")) {
    for (const Json& resource : shader.at("resources")) {
      for (const Json& view : resource.at("bound")) {
        if (resource.at("writable") == true && view.contains("format")) return view_in(view);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Subimage> find_written_image(Session& session, uint32_t id) {
  const Event& event = *event_with_id(session.events(), id);
  std::optional<Subimage> found;
  if (event.is_draw() || event.is_dispatch()) {
    found = written_by_shaders(session, id);
  } else if (const auto regions = session.regions(id)) {
    if (!regions->empty()) found = regions->front().to.image;
  } else {
    for (const auto& [key, resource] : session.resources()) {
      const auto writes = [&](const Resource::Use& use) {
        return use.event == id && may_write(use);
      };
      // Colour comes before depth.
      if (resource.is_image() && std::ranges::any_of(resource.uses, writes) &&
          (!found || !resource.format.starts_with('D')))
        found = {key};
    }
  }
  return found;
}

std::optional<Subimage> find_final_image(Session& session) {
  const std::map<uint64_t, Resource>& all = session.resources();
  if (const uint64_t presented = session.ending().presented;
      all.contains(presented) && std::ranges::any_of(all.at(presented).uses, may_write))
    return Subimage{presented};
  // With nothing drawn and presented, it is the last colour target, or else the last image of any
  // kind.
  for (const bool only_targets : {true, false}) {
    uint32_t last = 0;
    for (const auto& [id, resource] : all) {
      for (const Resource::Use& use : resource.uses) {
        if (resource.is_image() && (only_targets ? use.usage == "ColorTarget" : may_write(use)))
          last = std::max(last, use.event);
      }
    }
    if (last != 0) return find_written_image(session, last);
  }
  return std::nullopt;
}

std::optional<Image> final_picture(Session& session) {
  const std::optional<Subimage> image = find_final_image(session);
  return image ? session.image(session.events().back().id, *image) : std::nullopt;
}

bool is_same(const TexelValue& one, const TexelValue& other) {
  return std::ranges::equal(
      one, other, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

const Resource& find_resource(Session& session, const std::string& name) {
  std::vector<const Resource*> named;
  for (const auto& [id, resource] : session.resources()) {
    if (name == std::to_string(id)) return resource;
    if (name == resource.name) named.push_back(&resource);
  }
  if (named.size() == 1) return *named[0];
  if (named.empty())
    throw InputError(fmt::format(
        "the capture has no image or buffer called {}; `shaderprobe state` names an event's",
        name));
  std::vector<uint64_t> ids;
  ids.reserve(named.size());
  for (const Resource* resource : named) ids.push_back(resource->id);
  throw InputError(fmt::format("several resources are called {}; give one of the ids {}", name,
                               fmt::join(ids, ", ")));
}

uint32_t last_event(Session& session, const ImageChoice& choice) {
  const std::vector<Event>& events = session.events();
  if (choice.event && event_with_id(events, *choice.event) == nullptr)
    throw InputError(
        fmt::format("the capture has no event {}; `shaderprobe events` lists them", *choice.event));
  return choice.event.value_or(events.back().id);
}

Subimage choose_image(Session& session, const ImageChoice& choice) {
  last_event(session, choice);
  const std::optional<Subimage> found = !choice.resource.empty()
                                            ? Subimage{find_resource(session, choice.resource).id}
                                        : choice.event ? find_written_image(session, *choice.event)
                                                       : find_final_image(session);
  if (!found)
    throw InputError(
        fmt::format("{} writes to no image; name one with --resource",
                    choice.event ? fmt::format("event {}", *choice.event) : "the frame"));
  const Subimage image{found->resource, choice.mip.value_or(found->mip),
                       choice.layer.value_or(found->layer), choice.sample};
  const Resource& resource = session.resources().at(image.resource);
  const auto check = [&](const char* what, uint32_t wanted, uint32_t count) {
    if (wanted >= std::max(count, 1U))
      throw InputError(fmt::format("{} has no {} {}: they go from 0 to {}", resource.name, what,
                                   wanted, std::max(count, 1U) - 1));
  };
  check("mip", image.mip, resource.mips);
  check("layer", image.layer, resource.size_at(image.mip)[2]);
  check("sample", image.sample, resource.samples);
  return image;
}

Texel choose_texel(Session& session, const ImageChoice& choice, uint32_t x, uint32_t y) {
  const Subimage image = choose_image(session, choice);
  const Resource& resource = session.resources().at(image.resource);
  if (!resource.is_image()) throw InputError(resource.name + " is a buffer, and has no pixels");
  const std::array<uint32_t, 3> size = resource.size_at(image.mip);
  if (x >= size[0] || y >= size[1])
    throw InputError(fmt::format("pixel {},{} is outside {}, which is {}x{}", x, y, resource.name,
                                 size[0], size[1]));
  return {image, x, y};
}

uint32_t flipped_row(Session& session, const Subimage& image, uint32_t row) {
  return session.ending().is_bottom_up
             ? session.resources().at(image.resource).size_at(image.mip)[1] - 1 - row
             : row;
}

}  // namespace shaderprobe
