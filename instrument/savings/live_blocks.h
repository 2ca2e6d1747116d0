#pragma once

#include <vector>

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// From the positions that one replay has counted, the first positions of the blocks that any
/// replay may run.
///
/// Helper lanes and hidden fragments are not counted, and atomics may give other results next time.
/// With any of those, only a branch on uniforms is sure to go the same way.
std::vector<bool> blocks_that_may_run(const spirv::Module& module, Stage stage,
                                      const std::vector<bool>& has_run);

}  // namespace shaderprobe
