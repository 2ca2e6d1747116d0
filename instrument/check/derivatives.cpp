#include "instrument/check/derivatives.h"

#include <algorithm>

#include "instrument/flow/block_order.h"
#include "instrument/passes/operation_names.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Depth comparisons are left out: a shadow map has one mip, so nothing depends on theirs.
bool takes_derivatives(Op op) {
  return (op >= Op::OpDPdx && op <= Op::OpFwidthCoarse) || op == Op::OpImageSampleImplicitLod ||
         op == Op::OpImageSampleProjImplicitLod || op == Op::OpImageQueryLod;
}

/// By block: whether a branch decides how often it runs.
std::vector<bool> controlled_blocks(const Module& module, const Function& function) {
  const BlockOrder order(module, function);
  std::vector<bool> found(function.blocks.size());
  for (const uint32_t index : order.blocks()) {
    if (found[index] || function.blocks[index].successors.size() < 2) continue;
    for (const uint32_t controlled : order.controlled_by(index)) found[controlled] = true;
  }
  return found;
}

}  // namespace

DerivativeCheck::DerivativeCheck(Runtime& runtime, FaultReporter& reporter)
    : runtime_(runtime), reporter_(reporter) {
  const Module& module = runtime.module;
  if (runtime.entries.size() != 1 || runtime.entries[0].point.stage != Stage::Fragment) return;
  for (const Function* function : runtime.functions) {
    const auto kills = [&](const Block& block) {
      return spirv::is_discard(module[block.terminator].op());
    };
    if (std::ranges::any_of(function->blocks, kills)) return;
  }
  std::set<Id> called_in_a_branch;
  for (auto function = runtime.functions.rbegin(); function != runtime.functions.rend();
       ++function) {
    const std::vector<bool> is_controlled = controlled_blocks(module, **function);
    for (size_t index = 0; index < is_controlled.size(); ++index) {
      const Block& block = (*function)->blocks[index];
      if (!is_controlled[index] && !called_in_a_branch.contains((*function)->id)) continue;
      for (uint32_t position = block.body; position < block.tail; ++position) {
        if (module[position].op() == Op::OpFunctionCall)
          called_in_a_branch.insert(module[position][kCallee]);
        if (takes_derivatives(module[position].op())) count(position);
      }
    }
  }
}

void DerivativeCheck::count(uint32_t position) {
  spirv::Editor& editor = runtime_.editor;
  const Module& module = runtime_.module;
  const uint32_t site = reporter_.add(
      position, {Fault::DivergentDerivative, false, built_in_function(module, module[position])},
      {{"runs", 0, editor.uint_type()}});
  if (!reporter_.wants(site)) return;
  if (counters_.empty() || !reporter_.is_screening())
    counters_.push_back({site, editor.private_variable(editor.uint_type())});
  // Sums of these are exact as floats, and seldom the same for other sites.
  Code(editor, position)
      .add_to(counters_.back().variable,
              reporter_.is_screening() ? position * 0x9E3779B1U >> 20 | 1 : 1);
}

void DerivativeCheck::end(Code& code) {
  spirv::Editor& editor = runtime_.editor;
  const bool is_fine = runtime_.options.fine_derivatives;
  if (is_fine && !counters_.empty()) editor.require(spv::Capability::DerivativeControl);
  for (const auto& [site, variable] : counters_) {
    const Uint runs = code.load_uint(variable);
    const Id number = code.value(Op::OpConvertUToF, editor.float_type(), {runs.id});
    const Id width =
        code.value(is_fine ? Op::OpFwidthFine : Op::OpFwidth, editor.float_type(), {number});
    const Bool differs = (code.uint(Op::OpBitcast, {width}) << 1U).is_not(0U) & runs.is_not(0U);
    reporter_.report(site, code.select(differs, site, 0U), {{"runs", runs.id, editor.uint_type()}});
  }
}

}  // namespace shaderprobe
