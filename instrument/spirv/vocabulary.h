#pragma once

// Short names for the files that read and write SPIR-V. No header includes this one.

#include "instrument/spirv/code.h"

namespace shaderprobe {

using spirv::Block;
using spirv::Bool;
using spirv::Code;
using spirv::Function;
using spirv::Id;
using spirv::Instruction;
using spirv::Module;
using spirv::Op;
using spirv::Uint;
using spirv::word;
using spv::StorageClass;

}  // namespace shaderprobe
