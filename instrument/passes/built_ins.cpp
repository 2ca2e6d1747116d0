#include "instrument/passes/built_ins.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

std::array<Uint, 3> BuiltIns::integers(spv::BuiltIn which) {
  const Loaded vector = load(which, editor_.vector_type(editor_.uint_type(), 3));
  const Id declared = module_.definition(vector.type)[kElementType];
  const Id element = declared != 0 ? declared : editor_.uint_type();
  const auto at = [&](uint32_t index) {
    return as_uint({code_.value(Op::OpCompositeExtract, element, {vector.value, index}), element});
  };
  return {at(0), at(1), at(2)};
}

std::array<Id, 3> BuiltIns::floats(spv::BuiltIn which, uint32_t count) {
  const Id element = editor_.float_type();
  const Id vector = load(which, editor_.vector_type(element, count)).value;
  const auto at = [&](uint32_t i) {
    return code_.value(Op::OpCompositeExtract, element, {vector, i});
  };
  return {at(0), at(1), at(2)};
}

BuiltIns::Loaded BuiltIns::load(spv::BuiltIn which, Id type) {
  for (const Id variable : entry_.interface) {
    if (spirv::storage_of(module_, variable) != spv::StorageClass::Input) continue;
    const Id declared = module_.pointee(module_.type_of(variable));
    if (module_.decoration(variable, spv::Decoration::BuiltIn) == spirv::word(which))
      return {code_.value(Op::OpLoad, declared, {variable}), declared};
    // A stage may declare each built-in only once, and that may be as a member of a block.
    const spirv::Instruction& block = module_.definition(declared);
    for (uint32_t member = 0; block.op() == Op::OpTypeStruct && member + 2 < block.size();
         ++member) {
      if (module_.decoration(declared, spv::Decoration::BuiltIn, member) != spirv::word(which))
        continue;
      const Id own = block[size_t{2} + member];
      const Id pointer =
          code_.value(Op::OpAccessChain, editor_.pointer_type(spv::StorageClass::Input, own),
                      {variable, editor_.constant(member)});
      return {code_.value(Op::OpLoad, own, {pointer}), own};
    }
  }
  const Id variable = editor_.variable(spv::StorageClass::Input, type);
  editor_.decorate(variable, spv::Decoration::BuiltIn, {spirv::word(which)});
  if (entry_.stage == Stage::Fragment && type == editor_.uint_type()) {
    editor_.decorate(variable, spv::Decoration::Flat);
  }
  editor_.add_input(entry_, variable);
  return {code_.value(Op::OpLoad, type, {variable}), type};
}

Uint BuiltIns::as_uint(Loaded loaded) {
  if (loaded.type == editor_.uint_type()) return {&code_, loaded.value};
  return code_.uint(Op::OpBitcast, {loaded.value});
}

}  // namespace shaderprobe
