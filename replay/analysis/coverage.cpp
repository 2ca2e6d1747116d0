#include "replay/analysis/coverage.h"

namespace shaderprobe {

std::vector<HeatmapEvent> draws_at(Target& target, uint32_t event, uint32_t x, uint32_t y) {
  Heatmap map = run(target, HeatmapRequest{.last = event,
                                           .metric = Metric::Instructions,
                                           .selection = {.pixels = Selection::Pixels{x, y},
                                                         .stages = {Stage::Fragment}}});
  const std::vector<uint32_t>& same_target = map.targets.at(*map.target).events;
  std::erase_if(map.events, [&](const HeatmapEvent& draw) {
    return draw.invocations == 0U || !std::ranges::binary_search(same_target, draw.id);
  });
  return std::move(map.events);
}

}  // namespace shaderprobe
