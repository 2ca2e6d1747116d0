#pragma once

#include <optional>
#include <span>

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// One component of an instruction's result, from those of its operands, in the form of
/// FlowNode::value. `function` is its number in GLSL.std.450, or 0. Nothing for what a trace
/// records anyway, such as a sine, and for integers of another width than 32 bits.
std::optional<double> scalar_result(const spirv::Module& module, const spirv::Instruction& in,
                                    uint32_t function, std::span<const double> operands);

/// The same of an OpConstant or an OpSpecConstant with those bits.
std::optional<double> scalar_constant(const spirv::Instruction& type, uint64_t bits);

}  // namespace shaderprobe
