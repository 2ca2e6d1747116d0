#pragma once

#include <vector>

#include "instrument/source/source_map.h"

namespace shaderprobe {

/// SPIRV-Cross writes an expression where it is used, which may be many statements after the
/// shader computes it. A step or a finding would then be shown on a line that does not hold it.
/// Returns the results that need a statement of their own for that reason.
std::vector<spirv::Id> moved_values(const spirv::Module& module, const SourceMap& map,
                                    const Glsl& glsl);

}  // namespace shaderprobe
