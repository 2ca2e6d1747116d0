#pragma once

#include "replay/analysis/heatmap.h"

namespace shaderprobe {

/// The draws up to `event` that shade a pixel of that event's target, in order, with the
/// instructions that each runs there. Fragments that an early test hides do not count.
std::vector<HeatmapEvent> draws_at(Target& target, uint32_t event, uint32_t x, uint32_t y);

}  // namespace shaderprobe
