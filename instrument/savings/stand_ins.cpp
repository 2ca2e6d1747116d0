#include "instrument/savings/stand_ins.h"

#include <algorithm>

#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// About 0.5, which takes the usual way through most lighting code.
constexpr uint32_t kOrdinaryFloat = 0x3F000000;

/// Whether a few more instructions in its place make no difference.
bool is_heavy(const Module& module, CodeSpan span) {
  constexpr uint32_t kHeavySize = 100;
  for (uint32_t position = span.begin; position < span.end; ++position) {
    const Op op = module[position].op();
    if (op == Op::OpFunctionCall || op == Op::OpLoopMerge) return true;
  }
  return span.end - span.begin >= kHeavySize;
}

/// The ids that the span's function uses after it.
std::set<Id> used_after(const Module& module, CodeSpan span) {
  std::set<Id> used;
  const uint32_t last = function_at(module, span.begin).last;
  for (uint32_t position = span.end; position < last; ++position) {
    const Instruction& in = module[position];
    for (const uint32_t at : id_operands(module, in).words) used.insert(in[at]);
  }
  return used;
}

bool stores_whole(const Module& module, CodeSpan span, Id variable) {
  for (uint32_t position = span.begin; position < span.end; ++position) {
    if (module[position].op() == Op::OpStore && module[position][kStorePointer] == variable)
      return true;
  }
  return false;
}

bool indexes_descriptors(const Module& module) {
  return std::ranges::any_of(module.instructions(), [&](const Instruction& in) {
    if (!spirv::is_access_chain(in.op()) || module.constant(in[kChainFirstIndex])) return false;
    return module.decoration(in[kChainBase], spv::Decoration::Binding).has_value();
  });
}

}  // namespace

StandIns::StandIns(spirv::Editor& editor, const ExperimentVariables& variables, Stage stage)
    : module_(editor.module()),
      values_(editor, false),
      effects_(module_),
      variables_(variables),
      stage_(stage),
      indexes_descriptors_(indexes_descriptors(module_)) {}

bool StandIns::is_small(Id type) {
  return plain_words(module_, type, kMaxDisguisedWords) != 0 && values_.type(type) != kNone;
}

Id StandIns::load(Code& code, Id variable) const {
  return code.value(Op::OpLoad, type_in(variable), {variable});
}

std::vector<Id> StandIns::small_variables(const std::set<Id>& all) {
  std::vector<Id> found;
  for (const Id variable : all) {
    if (is_own_memory(module_, variable, stage_) && is_small(type_in(variable)))
      found.push_back(variable);
  }
  return found;
}

std::vector<Id> StandIns::inputs_of(CodeSpan span) {
  const Instruction* start = &module_[function_at(module_, span.begin).first];
  std::vector<Id> inputs;
  for (uint32_t position = span.begin; position < span.end; ++position) {
    const Instruction& in = module_[position];
    for (const uint32_t at : id_operands(module_, in).words) {
      const Instruction& source = module_.definition(in[at]);
      if (source.type() == 0 || &source <= start || &source >= &module_[span.begin] ||
          source.op() == Op::OpUndef || !is_small(source.type()))
        continue;
      const StorageClass storage = spirv::storage_of(module_, source[kLoadPointer]);
      const bool is_uniform =
          source.op() == Op::OpLoad && !reads_buffer(module_, source) &&
          (storage == StorageClass::Uniform || storage == StorageClass::UniformConstant ||
           storage == StorageClass::PushConstant);
      if (!is_uniform && std::ranges::count(inputs, in[at]) == 0) inputs.push_back(in[at]);
    }
  }
  return inputs;
}

std::vector<Id> StandIns::variables_read(CodeSpan span, const Effects& effects) {
  const Function& function = function_at(module_, span.begin);
  const std::set<Id> written = effects_.of({function.blocks[0].first, span.begin}).writes;
  std::vector<Id> found = small_variables(effects.reads);
  std::erase_if(found, [&](Id variable) {
    const Instruction& in = module_.definition(variable);
    return in.op() == Op::OpVariable && in[kVariableStorage] == word(StorageClass::Function) &&
           !written.contains(variable);
  });
  return found;
}

Uint StandIns::keep_alive(Code& code, const spirv::Words& words) const {
  if (words.empty()) return code.load_uint(variables_.zero);
  Uint all{&code, words[0]};
  for (size_t i = 1; i < words.size(); ++i) all = all ^ Uint { &code, words[i] };
  code.add_to(variables_.sink, all);
  return all;
}

/// Each 32-bit number and boolean is mixed with a zero of its own, so that no two look alike.
Id StandIns::mixed(Id value, Id type, Uint seed, uint32_t float_bits) {
  Code& code = *seed.code;
  const Instruction& in = module_.definition(type);
  const auto noise = [&] { return (seed + ++leaves_) & code.load_uint(variables_.zero); };
  if (in.op() == Op::OpTypeBool) return (Bool{&code, value} != noise().is_not(0U)).id;
  if (in.op() == Op::OpTypeInt || in.op() == Op::OpTypeFloat) {
    if (in[kScalarBits] != 32 || (in.op() == Op::OpTypeInt && indexes_descriptors_)) return value;
    if (type == code.editor().uint_type()) return (Uint{&code, value} ^ noise()).id;
    const Uint bits =
        code.uint(Op::OpBitcast, {value}) | (in.op() == Op::OpTypeFloat ? float_bits : 0);
    return code.value(Op::OpBitcast, type, {(bits ^ noise()).id});
  }
  // With only the capabilities for storing it, a narrow vector may not be taken apart.
  if (in.op() == Op::OpTypeVector && module_.definition(in[kElementType]).op() != Op::OpTypeBool &&
      module_.definition(in[kElementType])[kScalarBits] != 32)
    return value;
  const uint32_t count = in.op() == Op::OpTypeStruct ? in.size() - 2
                         : in.op() == Op::OpTypeArray
                             ? module_.constant(in[kElementCount]).value_or(0)
                             : in[kElementCount];
  spirv::Words parts;
  for (uint32_t i = 0; i < count; ++i) {
    const Id own = in[in.op() == Op::OpTypeStruct ? size_t{2} + i : kElementType];
    parts.push_back(
        mixed(code.value(Op::OpCompositeExtract, own, {value, i}), own, seed, float_bits));
  }
  return code.value(Op::OpCompositeConstruct, type, parts);
}

Id StandIns::disguise(Code& code, Id value, Id type) {
  return is_small(type) ? mixed(value, type, code.load_uint(variables_.zero), 0) : value;
}

std::map<Id, Id> StandIns::replace(Code& code, CodeSpan span, const std::vector<Id>& results) {
  const bool heavy = is_heavy(module_, span);
  std::vector<Id> inputs = inputs_of(span);
  std::map<Id, Id> values;
  // In place of a few instructions, even a few others would hide the saving. So an input is handed
  // through where it fits, and only what nothing else needs is kept alive.
  for (const Id result : heavy ? std::vector<Id>() : results) {
    const auto input = std::ranges::find(inputs, module_.type_of(result),
                                         [&](Id id) { return module_.type_of(id); });
    if (input == inputs.end()) continue;
    values[result] = *input;
    inputs.erase(input);
  }
  const std::set<Id> used_later = heavy ? std::set<Id>() : used_after(module_, span);
  const Effects effects = effects_.of(span);
  spirv::Words words;
  for (const Id input : inputs) {
    if (words.empty() || !used_later.contains(input))
      values_.flatten(code, input, module_.type_of(input), words);
  }
  for (const Id variable : variables_read(span, effects)) {
    if (!used_later.contains(variable) || (words.empty() && !effects.writes.contains(variable)))
      values_.flatten(code, load(code, variable), type_in(variable), words);
  }

  const Uint seed = keep_alive(code, words);
  const auto invent = [&](Id type) {
    const Id null = code.editor().global(Op::OpConstantNull, type);
    return is_small(type) ? mixed(null, type, seed, kOrdinaryFloat) : null;
  };
  for (const Id variable : small_variables(effects.writes)) {
    const Id type = type_in(variable);
    if (!effects.reads.contains(variable) && stores_whole(module_, span, variable)) {
      code.statement(Op::OpStore, {variable, invent(type)});
    } else if (heavy) {
      code.statement(Op::OpStore, {variable, mixed(load(code, variable), type, seed, 0)});
    }
  }
  for (const Id result : results) {
    if (!values.contains(result) && !names_memory(module_, module_.definition(result)))
      values[result] = invent(module_.type_of(result));
  }
  return values;
}

StandIns::Saved StandIns::begin_copy(Code& code, CodeSpan span, std::map<Id, Id>& renamed) {
  for (const Id input : inputs_of(span))
    renamed[input] = disguise(code, input, module_.type_of(input));
  const Effects effects = effects_.of(span);
  Saved saved;
  for (const Id variable : effects.writes) {
    if (effects.reads.contains(variable)) saved[variable] = load(code, variable);
  }
  for (const Id variable : variables_read(span, effects)) {
    const Id value = saved[variable] = load(code, variable);
    code.statement(Op::OpStore, {variable, disguise(code, value, type_in(variable))});
  }
  return saved;
}

void StandIns::end_copy(Code& code, CodeSpan span, const std::map<Id, Id>& renamed,
                        const Saved& saved) {
  spirv::Words words;
  for (const Id result : results_of(module_, span)) {
    const Id type = module_.type_of(result);
    if (is_small(type)) values_.flatten(code, renamed.at(result), type, words);
  }
  for (const Id variable : small_variables(effects_.of(span).writes))
    values_.flatten(code, load(code, variable), type_in(variable), words);
  keep_alive(code, words);
  for (const auto& [variable, value] : saved) code.statement(Op::OpStore, {variable, value});
}

}  // namespace shaderprobe
