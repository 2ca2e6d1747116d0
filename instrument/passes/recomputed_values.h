#pragma once

#include <unordered_set>

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// A copy of the shader's float sums and products, for probes to read in place of the real ones.
///
/// A driver fuses or regroups such an operation only if nothing else uses its result, so recording
/// one changes the rounding of all that follows. The copy starts from the real results of all
/// other instructions, such as floor() or a texture read, and follows them through local
/// variables and calls, up to the next pass of a loop. So the shader computes just what it would
/// have, and a recorded sum differs only by the roundings since those results; where the driver
/// fuses it, the GPU never holds that value at all.
///
/// Does nothing unless the runtime's options ask to `recompute`.
class RecomputedValues {
 public:
  explicit RecomputedValues(Runtime& runtime);

  /// The copy of a value or of a pointer, or else the id itself. Copies of variables are Private.
  spirv::Id operator()(spirv::Id id) const;
  bool has(spirv::Id id) const { return copies_.contains(id); }

 private:
  bool holds_floats(spirv::Id type) const;
  bool is_float_vector(spirv::Id type) const;
  void note_arguments(const spirv::Function& function);
  void note_uses(const spirv::Function& function);
  void declare(spirv::Id id);
  void copy_function(const spirv::Function& function);
  void copy_instruction(spirv::Code& code, const spirv::Instruction& instruction);
  void copy_arithmetic(spirv::Code& code, const spirv::Instruction& instruction, uint32_t first);
  void resynchronise(const spirv::Function& function, const spirv::Block& header);
  void copy_call(uint32_t call);
  spirv::Id disguised(spirv::Code& code, spirv::Id value);

  Runtime& runtime_;
  const spirv::Module& module_;
  std::unordered_map<spirv::Id, spirv::Id> copies_;
  /// Variables that carry a copy into a function as an argument, or out of it as its result.
  std::unordered_map<spirv::Id, spirv::Id> carriers_;
  /// Variables and pointer parameters that are used in ways that a copy could not follow.
  std::unordered_set<spirv::Id> escaped_;
  std::unordered_set<spirv::Id> computed_;
};

}  // namespace shaderprobe
