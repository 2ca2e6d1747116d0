#pragma once

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// The name in GLSL of the built-in function that an instruction stands for, or SPIR-V's own for
/// rare ones. Nothing for operators, conversions and other instructions that are no function.
std::string built_in_function(const spirv::Module& module, const spirv::Instruction& instruction);

}  // namespace shaderprobe
