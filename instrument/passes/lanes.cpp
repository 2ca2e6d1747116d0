#include "instrument/passes/lanes.h"

#include "instrument/passes/built_ins.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

Lanes::Lanes(Runtime& runtime)
    : runtime_(runtime),
      is_live_(runtime.editor.private_variable(runtime.editor.bool_type())),
      size_(runtime.editor.private_variable(runtime.editor.uint_type())),

      subgroup_(runtime.editor.constant(word(spv::Scope::Subgroup))) {
  if (!runtime.options.subgroup_ballot) return;
  runtime.editor.require_version(0x10300);
  runtime.editor.require(spv::Capability::GroupNonUniformBallot);
}

void Lanes::begin(Code& code, const Runtime::Entry& entry) {
  BuiltIns built_ins(code, entry.point);
  code.store(is_live_, entry.point.stage == Stage::Fragment
                           ? !built_ins.flag(spv::BuiltIn::HelperInvocation)
                           : code.truth(true));
  if (!runtime_.options.subgroup_ballot) return;
  code.store(size_, built_ins.integer(spv::BuiltIn::SubgroupSize));
}

/// Helpers need not take part in subgroup operations, but they always do in derivatives. Of a value
/// that is 0 or 1, a derivative tells whether the neighbour's is another.
Uint Lanes::helpers(Code& code) const {
  runtime_.editor.require(spv::Capability::DerivativeControl);
  const Id type = runtime_.editor.float_type();
  const auto differs = [&](Op derivative, Uint bit) {
    const Id step = code.value(derivative, type, {code.value(Op::OpConvertUToF, type, {bit.id})});
    return code.uint(Op::OpConvertFToU, {code.value(Op::OpFMul, type, {step, step})});
  };
  const Uint own = code.select(code.load_bool(is_live_), 0U, 1U);
  const Uint beside = differs(Op::OpDPdxFine, own);
  const Uint above = differs(Op::OpDPdyFine, own);
  const Uint across = differs(Op::OpDPdxFine, above) ^ beside ^ above;
  const Uint count = beside + above + across;
  return count * kHelperUnit / (code.number(4) - count);
}

Id Lanes::ballot(Code& code) const {
  spirv::Editor& editor = runtime_.editor;
  return code.value(Op::OpGroupNonUniformBallot, editor.vector_type(editor.uint_type(), 4),
                    {subgroup_, code.load_bool(is_live_).id});
}

Uint Lanes::count_live(Code& code) const {
  return code.uint(Op::OpGroupNonUniformBallotBitCount,
                   {subgroup_, word(spv::GroupOperation::Reduce), ballot(code)});
}

Bool Lanes::is_first(Code& code) const {
  const Uint before =
      code.uint(Op::OpGroupNonUniformBallotBitCount,
                {subgroup_, word(spv::GroupOperation::ExclusiveScan), ballot(code)});
  return before.is(0U) & code.load_bool(is_live_);
}

}  // namespace shaderprobe
