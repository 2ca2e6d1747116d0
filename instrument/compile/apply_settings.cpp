#include "instrument/compile/apply_settings.h"

#include <algorithm>

#include "instrument/error.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// A signalling NaN. A uniform that held just these bits would keep them.
constexpr uint32_t kImprobableBits = 0x7FA3B1C5;

spirv::Words literal_of(const Module& module, Id type, uint64_t bits) {
  spirv::Words words = {static_cast<uint32_t>(bits)};
  if (module.definition(type)[kScalarBits] == 64) words.push_back(bits >> 32);
  return words;
}

/// The indices of the chains that lead from a variable to the pointer.
std::vector<Id> indices_of(const Module& module, Id pointer) {
  std::vector<Id> indices;
  for (const Id root = spirv::root_of(module, pointer); pointer != root;) {
    const Instruction& in = module.definition(pointer);
    indices.insert(indices.begin(), in.from(kChainFirstIndex).begin(),
                   in.from(kChainFirstIndex).end());
    pointer = in[kChainBase];
  }
  return indices;
}

/// `loaded` is what a load through those indices gave. Returns it with the setting's scalar in it.
Id with_scalar(Code& code, Id loaded, Id type, const std::vector<Id>& indices,
               const ScalarSetting& setting) {
  spirv::Editor& editor = code.editor();
  const Module& module = editor.module();
  for (size_t step = 0; step < indices.size(); ++step) {
    if (module.constant(indices[step]).value_or(setting.path.at(step)) != setting.path[step])
      return loaded;
  }
  const spirv::Words inner(setting.path.begin() + std::ssize(indices), setting.path.end());
  const auto at_scalar = [&](spirv::Words operands) {
    spirv::extend(operands, inner);
    return operands;
  };
  Id scalar = type;
  for (const uint32_t index : inner) {
    const Instruction& whole = module.definition(scalar);
    scalar = whole[whole.op() == Op::OpTypeStruct ? size_t{2} + index : kElementType];
  }
  const uint32_t width = module.definition(scalar)[kScalarBits];
  if (width < 32) throw InputError("only uniforms of 32 or 64 bits can be set");
  const Id old =
      inner.empty() ? loaded : code.value(Op::OpCompositeExtract, scalar, at_scalar({loaded}));
  Bool applies = code.truth(true);
  if (width == 32)
    applies =
        Uint{&code, scalar == editor.uint_type() ? old : code.uint(Op::OpBitcast, {old}).id}.is_not(
            kImprobableBits);
  for (size_t step = 0; step < indices.size(); ++step) {
    if (module.constant(indices[step])) continue;
    const bool is_word = module.definition(module.type_of(indices[step]))[kScalarBits] == 32;
    const Uint index =
        is_word ? Uint{&code, indices[step]} : code.uint(Op::OpUConvert, {indices[step]});
    applies = applies & index.is(setting.path[step]);
  }
  const Id wanted = editor.global(Op::OpConstant, scalar, literal_of(module, scalar, setting.bits));
  const Id chosen = code.value(Op::OpSelect, scalar, {applies.id, wanted, old});
  return inner.empty() ? chosen
                       : code.value(Op::OpCompositeInsert, type, at_scalar({chosen, loaded}));
}

void patch_load(spirv::Editor& editor, uint32_t position, const ScalarSettings& settings) {
  const Module& module = editor.module();
  const Instruction& in = module[position];
  const Id root = spirv::root_of(module, in[kLoadPointer]);
  if (std::ranges::count(settings, root, &ScalarSetting::root) == 0) return;
  const std::vector<Id> indices = indices_of(module, in[kLoadPointer]);
  spirv::Words words(in.from(0).begin(), in.from(0).end());
  const Id loaded = words[2] = editor.new_id();
  Code code(editor, words);
  Id value = loaded;
  for (const ScalarSetting& setting : settings) {
    if (setting.root == root && setting.path.size() >= indices.size())
      value = with_scalar(code, value, in.type(), indices, setting);
  }
  if (value == loaded) return;
  code.statement(Op::OpCopyObject, {in.type(), in.result(), value});
  editor.instead_of(position) = words;
}

}  // namespace

spirv::Words with_constants(const Module& module, ScalarSettings& settings) {
  spirv::Editor editor(module);
  const auto is_constant = [&](const ScalarSetting& setting) {
    return module.definition(setting.root).op() != Op::OpVariable;
  };
  for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
    const Instruction& in = module[position];
    const bool names_id =
        in.op() == Op::OpDecorate && in[kDecorationKind] == word(spv::Decoration::SpecId);
    for (const ScalarSetting& setting : settings) {
      if (names_id && in[kDecorationTarget] == setting.root) editor.remove(position);
      if (in.result() != setting.root || !is_constant(setting)) continue;
      spirv::Words operands = {in.type(), in.result()};
      if (in.op() == Op::OpSpecConstant)
        spirv::extend(operands, literal_of(module, in.type(), setting.bits));
      const Op truth = setting.bits != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse;
      editor.replace(position, in.op() == Op::OpSpecConstant ? in.op() : truth, operands);
    }
  }
  std::erase_if(settings, is_constant);
  return editor.finish();
}

spirv::Words with_uniforms(const Module& module, const ScalarSettings& settings) {
  spirv::Editor editor(module);
  for (uint32_t position = module.functions_start(); position < module.size(); ++position) {
    const Instruction& in = module[position];
    if (in.op() == Op::OpLoad) patch_load(editor, position, settings);
    if (in.op() != Op::OpCopyMemory && in.op() != Op::OpFunctionCall) continue;
    for (const uint32_t at : id_operands(module, in).words) {
      if (std::ranges::count(settings, spirv::root_of(module, in[at]), &ScalarSetting::root) != 0)
        throw InputError("the shader passes a pointer to it around, which cannot be followed");
    }
  }
  return editor.finish();
}

}  // namespace shaderprobe
