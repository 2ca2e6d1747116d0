#include "qt_extension/document/overlay.h"

#include <algorithm>

#include "replay/text/text.h"

namespace shaderprobe::ui {

Overlay overlay_of(const std::shared_ptr<const HeatInfo>& heat) {
  const Heatmap& map = heat->map;
  const std::string unit = unit_of(map);
  std::array<QRgb, 256> colors{};
  for (size_t i = 0; i < colors.size(); ++i)
    colors[i] = rgb(heat_color(static_cast<double>(i) / 255));
  return {.info = map.info,
          .stage = map.stage,
          .width = map.width,
          .height = map.height,
          .title = unit,
          .range = Overlay::Range{static_cast<double>(heat->statistics.low),
                                  static_cast<double>(heat->statistics.high)},
          .color =
              [heat, colors](size_t cell, Overlay::Range range) {
                const auto value = static_cast<double>(heat->map.cells[cell]);
                const double position = (value - range[0]) / std::max(range[1] - range[0], 1e-9);
                return value == 0
                           ? 0
                           : colors[static_cast<size_t>(255 * std::clamp(position, 0.0, 1.0))];
              },
          .text =
              [heat, what = unit.substr(0, unit.find(" per "))](size_t cell) {
                return heat->map.cells[cell] == 0 ? "never ran"
                                                  : grouped(heat->map.cells[cell]) + " " + what;
              }};
}

OverlayRequest finding_overlay(MaskRequest request) {
  const auto make = [request](Target& target, uint32_t event, Stage) mutable -> Overlay {
    request.check.event = event;
    const auto mask = std::make_shared<const Heatmap>(run(target, request));
    return {
        .info = mask->info,
        .stage = mask->stage,
        .width = mask->width,
        .height = mask->height,
        .label = "Finding",
        .title = "where the finding is",
        .color = [mask](size_t cell,
                        Overlay::Range) { return mask->cells[cell] == 0 ? 0 : qRgb(255, 0, 255); },
        .text =
            [mask](size_t cell) {
              return mask->cells[cell] == 0 ? "no finding" : "has the finding";
            }};
  };
  return {.label = "Finding", .has_legend = false, .outlasts_edits = false, .run = make};
}

std::map<std::string, std::function<Overlay(const Json&)>>& overlay_readers() {
  static std::map<std::string, std::function<Overlay(const Json&)>> readers;
  return readers;
}

}  // namespace shaderprobe::ui
