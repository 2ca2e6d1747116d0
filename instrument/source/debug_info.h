#pragma once

#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Fills `map` from OpLine and from any version of NonSemantic.Shader.DebugInfo. What makes no
/// sense is left out with a warning. False if no code has a line.
bool read_debug_info(SourceMap& map, const spirv::Module& module,
                     const std::vector<std::filesystem::path>& directories);

}  // namespace shaderprobe
