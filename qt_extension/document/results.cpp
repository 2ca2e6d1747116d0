#include "qt_extension/document/results.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"

namespace shaderprobe::ui {
namespace {

/// Leaves out 0 and 1, which depth targets are cleared to.
std::array<float, 2> depth_range(const Image& image) {
  std::array<float, 2> range = {1, 0};
  for (const std::array<float, 4>& texel : image.texels) {
    if (texel[0] > 0 && texel[0] < 1)
      range = {std::min(range[0], texel[0]), std::max(range[1], texel[0])};
  }
  return range[0] < range[1] ? range : std::array<float, 2>{0, 1};
}

}  // namespace

EventInfo::EventInfo(const Event& event, const Json& state)
    : event(event), state_json(dump(state)), items(state_items(event, state)) {
  for (const Json& shader : state.at("shaders"))
    stages.push_back(enum_at<Stage>(shader, "stage", kStageNames));
  if (stages.empty()) throw InputError("event " + std::to_string(event.id) + " has no shaders");
  if (!event.is_draw()) return;
  for (const Json& target : state.at("targets"))
    targets.push_back({target.at("location"), target.at("name")});
  if (const Json& depth = state.at("depth_target"); !depth.is_null())
    targets.push_back({Session::kDepthTarget, depth.at("name")});
}

Picture::Picture(Image texels)
    : image(std::move(texels)),
      shown(static_cast<int>(image.width), static_cast<int>(image.height), QImage::Format_RGB32) {
  if (shown.isNull()) throw InputError("the picture is too large to show");
  const auto [near, far] = image.is_depth ? depth_range(image) : std::array<float, 2>{};
  for (uint32_t y = 0; y < image.height; ++y) {
    auto* row = reinterpret_cast<QRgb*>(shown.scanLine(static_cast<int>(y)));
    for (uint32_t x = 0; x < image.width; ++x) {
      Color color = image.display(x, y);
      if (image.is_depth) {
        const float part = (image.at(x, y)[0] - near) / (far - near);
        color.fill(static_cast<uint8_t>(255 * std::fmin(std::fmax(part, 0.0F), 1.0F)));
      }
      row[x] = qRgb(color[0], color[1], color[2]);
    }
  }
}

TraceInfo::TraceInfo(TraceResult traced) : result(std::move(traced)) {
  if (result.trace.invocations.empty()) return;
  first = visible_invocation(result.trace);
  first_steps = std::make_shared<IndexedSteps>(result.trace.invocations[first].steps);
}

}  // namespace shaderprobe::ui
