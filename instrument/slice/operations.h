#pragma once

#include "instrument/slice/data_flow.h"

namespace shaderprobe {

/// The number of scalars in a type, or 0 if it is too large to follow or has no fixed size.
uint32_t count_scalars(const spirv::Module& module, spirv::Id type);

/// The type of a part of a composite, and where its scalars start in the whole.
struct TypedPart {
  spirv::Id type;
  uint32_t offset = 0;
};
TypedPart part_at(const spirv::Module& module, TypedPart whole, uint32_t index);

/// For an instruction that only moves scalars: the place of each of its result's among those of all
/// its operands, whose `sizes` are given. kNone for one that is undefined. Otherwise empty.
std::vector<uint32_t> moved_scalars(const spirv::Module& module, const spirv::Instruction& in,
                                    const std::vector<size_t>& sizes);
/// Whether each of the result's `count` scalars comes from its own of each operand, or a lone one.
bool goes_by_component(const spirv::Module& module, const spirv::Instruction& in, uint32_t count,
                       const std::vector<size_t>& sizes);

/// Adds the nodes of an instruction that only computes or moves values. `operands` has those of its
/// id operands, without an OpExtInst's set. One that is not known depends on all of them alike.
FlowNodes compute(DataFlow& flow, const spirv::Module& module, const spirv::Instruction& in,
                  const std::vector<FlowNodes>& operands);

}  // namespace shaderprobe
