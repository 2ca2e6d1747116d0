#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// In bytes from the start of its buffer, if the pointer leads through nothing but structs, arrays
/// and vectors.
std::optional<spirv::Uint> byte_offset(Runtime& runtime, spirv::Code& code, spirv::Id pointer);

}  // namespace shaderprobe
