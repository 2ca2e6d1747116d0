#pragma once

#include <vector>

#include "instrument/spirv/module.h"

namespace shaderprobe::spirv {

struct IdOperands {
  /// The words that hold ids of values or labels, without the result and its type.
  std::vector<uint32_t> words;
  /// If not, `words` are all of them, literals included, and what the instruction does is unknown.
  bool is_known = true;
};

/// For an instruction in a function. The known ones compute, branch, synchronise, or access memory
/// and images: none emits a vertex, traces a ray or changes any other hidden state.
IdOperands id_operands(const Module& module, const Instruction& in);

/// A filtered read, which no coordinate can take outside its image.
bool samples_image(Op op);
/// That, or a read by integer coordinates.
bool reads_image(Op op);
/// A load or an atomic on a storage buffer, or a load from an array of uniforms by a computed
/// index. Other uniforms are as good as registers.
bool reads_buffer(const Module& module, const Instruction& in);
/// Whether every index of the chains that lead to the pointer is a constant.
bool has_fixed_indices(const Module& module, Id pointer);

}  // namespace shaderprobe::spirv
