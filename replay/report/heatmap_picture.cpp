#include <fmt/format.h>

#include "replay/report/heatmap_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr Color kNeverRan = {0, 0, 0};

std::string title_of(const Heatmap& map) {
  const uint32_t first =
      map.target ? map.targets[*map.target].events.front() : map.events.front().id;
  const uint32_t last = map.target ? map.targets[*map.target].events.back() : map.events.back().id;
  return unit_of(map) + (map.function.empty() ? "" : " in " + map.function) +
         (first == last ? fmt::format(", event {}", first)
                        : fmt::format(", events {}-{}", first, last));
}

Color color_at(const Heatmap& map, const HeatmapStyle& style, std::array<double, 2> range,
               uint32_t x, uint32_t y) {
  // Tiles of a target are drawn at the size of their pixels.
  const auto value =
      static_cast<double>(map.target ? map.at(x / map.tile[0], y / map.tile[1]) : map.at(x, y));
  const Color heat = heat_color((value - range[0]) / std::max(range[1] - range[0], 1e-9));
  const Image* image = style.backdrop;
  if (image == nullptr || x >= image->width || y >= image->height)
    return value == 0 ? kNeverRan : heat;
  // In grey, so that the picture's colours cannot be taken for heat.
  const Color under = image->display(x, y);
  const auto grey = static_cast<uint8_t>((under[0] * 54 + under[1] * 183 + under[2] * 19) >> 8);
  return value == 0 ? mix({grey, grey, grey}, kNeverRan, 0.4)
                    : mix({grey, grey, grey}, heat, style.opacity);
}

}  // namespace

Canvas draw_heatmap(const Heatmap& map, const HeatmapStyle& style) {
  const HeatmapStatistics found = statistics_of(map);
  const std::array<double, 2> range = style.range.value_or(
      std::array{static_cast<double>(found.low), static_cast<double>(found.high)});
  return draw_grid(
      {.width = map.target ? map.targets[*map.target].width : map.width,
       .height = map.target ? map.targets[*map.target].height : map.height,
       .is_target = map.target.has_value(),
       .color = [&](uint32_t x, uint32_t y) { return color_at(map, style, range, x, y); },
       .title = style.title.empty() ? title_of(map) : style.title,
       .footer = fmt::format(
           "min {}  median {}  max {}{}  {}: {}", grouped(found.min), grouped(found.median),
           grouped(found.max),
           style.locates_maximum ? fmt::format(" at {},{}", found.hottest[0], found.hottest[1])
                                 : "",
           style.backdrop != nullptr ? "grey" : "black",
           style.title.empty() && map.metric != Metric::Helpers ? "never ran" : "none"),
       .range = range,
       .exceeded = {static_cast<double>(found.min) < range[0],
                    static_cast<double>(found.max) > range[1]}});
}

}  // namespace shaderprobe
