#pragma once

#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Fills `map` with GLSL from SPIRV-Cross, the lines of instructions in it, and the names that it
/// gives to variables and results. False, with a warning, if the module cannot be decompiled.
bool decompile(SourceMap& map, const spirv::Module& module, const spirv::EntryPoint& entry,
               const GlslWriter& write);

}  // namespace shaderprobe
