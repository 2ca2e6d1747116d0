#include "qt_extension/document/results.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"

namespace shaderprobe::ui {
namespace {

/// A descriptor array may hold thousands.
constexpr size_t kMaxListedImages = 64;

/// Nothing for a buffer or an empty slot.
std::optional<Subimage> image_of_view(const Json& view) {
  if (!view.contains("format") || !view.contains("id")) return std::nullopt;
  return Subimage{view["id"], view.value("mip", 0U), view.value("layer", 0U)};
}

void add_bound_images(const Json& shader, std::vector<EventInfo::BoundImage>& images) {
  for (const Json& resource : shader.at("resources")) {
    const Json& views = resource.at("bound");
    for (size_t i = 0; i < std::min(views.size(), kMaxListedImages); ++i) {
      const std::optional<Subimage> image = image_of_view(views[i]);
      if (!image) continue;
      images.push_back(
          {fmt::format("{}{}: {}", resource.value("name", ""),
                       views.size() > 1 ? fmt::format("[{}]", i) : "", views[i].value("name", "")),
           *image});
    }
  }
}

}  // namespace

EventInfo::EventInfo(const Event& event, const Json& state)
    : event(event), state_json(dump(state)), items(state_items(event, state)) {
  for (const Json& shader : state.at("shaders")) {
    stages.push_back(enum_at<Stage>(shader, "stage", kStageNames));
    add_bound_images(shader, images);
  }
  if (stages.empty()) throw InputError("event " + std::to_string(event.id) + " has no shaders");
  if (!event.is_draw()) return;
  for (const Json& target : state.at("targets"))
    targets.push_back({target.at("location"), target.at("name"), image_of_view(target)});
  if (const Json& depth = state.at("depth_target"); !depth.is_null())
    targets.push_back({Session::kDepthTarget, depth.at("name"), image_of_view(depth)});
}

TraceInfo::TraceInfo(TraceResult traced) : result(std::move(traced)) {
  if (result.trace.invocations.empty()) return;
  first = visible_invocation(result.trace);
  first_steps = std::make_shared<IndexedSteps>(result.trace.invocations[first].steps);
}

}  // namespace shaderprobe::ui
