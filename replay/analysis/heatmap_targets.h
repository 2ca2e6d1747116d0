#pragma once

#include "replay/analysis/heatmap.h"

namespace shaderprobe {

/// Groups draws by the image, mip and layer that they draw to.
std::vector<HeatmapTarget> group_by_target(const std::vector<const ShaderEvent*>& draws);

/// The index of the one with that name or number; for none, of the last that is drawn to. Throws
/// InputError.
uint32_t choose_target(const std::vector<HeatmapTarget>& targets, const std::string& wanted);

}  // namespace shaderprobe
