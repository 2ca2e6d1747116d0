#include "instrument/savings/live_blocks.h"

#include <algorithm>
#include <unordered_set>

#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Constants, uniforms, pointers to uniforms, and what is computed from those alone.
std::unordered_set<Id> uniform_values(const Module& module) {
  std::unordered_set<Id> found;
  for (uint32_t position = 0, start = module.functions_start(); position < module.size();
       ++position) {
    const Instruction& in = module[position];
    const Op op = in.op();
    if (in.result() == 0) continue;
    bool is_uniform = position < start && op != Op::OpUndef;
    if (op == Op::OpVariable) {
      const auto storage = static_cast<StorageClass>(in[kVariableStorage]);
      is_uniform = storage == StorageClass::Uniform || storage == StorageClass::UniformConstant ||
                   storage == StorageClass::PushConstant;
    } else if (position >= start) {
      const bool is_pure = spirv::is_access_chain(op) ||
                           (op == Op::OpLoad && !reads_buffer(module, in)) ||
                           (op >= Op::OpVectorShuffle && op <= Op::OpTranspose) ||
                           (op >= Op::OpConvertFToU && op <= Op::OpBitCount) ||
                           module.instruction_set(in) == "GLSL.std.450";
      is_uniform = is_pure && std::ranges::all_of(id_operands(module, in).words, [&](uint32_t at) {
                     return found.contains(in[at]);
                   });
    }
    if (is_uniform) found.insert(in.result());
  }
  return found;
}

}  // namespace

std::vector<bool> blocks_that_may_run(const Module& module, Stage stage,
                                      const std::vector<bool>& has_run) {
  const bool repeats_itself =
      stage != Stage::Fragment &&
      std::ranges::none_of(module.instructions(), spirv::is_atomic, &Instruction::op);
  if (repeats_itself) return has_run;
  const std::unordered_set<Id> uniform = uniform_values(module);
  std::vector<bool> may_run(module.size());
  for (const Function& function : module.functions()) {
    for (std::vector<uint32_t> pending = {0}; !pending.empty() && !function.blocks.empty();) {
      const Block& block = function.blocks[pending.back()];
      pending.pop_back();
      if (may_run[block.first]) continue;
      may_run[block.first] = true;

      const auto ran = [&](uint32_t next) { return has_run[function.blocks[next].first]; };
      const bool is_settled = block.successors.size() > 1 && has_run[block.terminator] &&
                              uniform.contains(module[block.terminator][kBranchCondition]);
      for (const uint32_t next : block.successors) {
        if (!is_settled || ran(next)) pending.push_back(next);
      }
    }
  }
  return may_run;
}

}  // namespace shaderprobe
