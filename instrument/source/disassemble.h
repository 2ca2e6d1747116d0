#pragma once

#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Makes line N of `map` the module's Nth instruction, and names each result by its id.
void disassemble(SourceMap& map, const spirv::Module& module, bool with_text);

/// As in `FAdd`; `Op` and the number for one that is newer than SPIRV-Tools.
std::string opcode_name(spirv::Op op);

}  // namespace shaderprobe
