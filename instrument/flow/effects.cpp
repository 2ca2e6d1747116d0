#include "instrument/flow/effects.h"

#include <algorithm>

#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

bool is_handle_type(const Module& module, Id type) {
  const Op op = module.definition(type).op();
  return op == Op::OpTypeImage || op == Op::OpTypeSampler || op == Op::OpTypeSampledImage;
}

/// HLSL compilers declare one buffer several times, and a shader may say that two are aliased.
Id first_alias(const Module& module, Id variable) {
  const auto binding = [&](Id id) {
    return std::pair(module.decoration(id, spv::Decoration::DescriptorSet),
                     module.decoration(id, spv::Decoration::Binding));
  };
  if (module.decoration(variable, spv::Decoration::Aliased)) return kUnnamedMemory;
  const auto own = binding(variable);
  if (!own.second) return variable;
  // OpenGL numbers each kind of resource by itself.
  const auto kind = [&](const Instruction& in) {
    return std::pair(in[kVariableStorage], module.definition(module.pointee(in.type())).op());
  };
  const Instruction* first = &module.definition(variable);
  for (const Instruction* in = first; in-- != module.instructions().data();) {
    if (in->op() == Op::OpVariable && kind(*in) == kind(*first) && binding(in->result()) == own)
      first = in;
  }
  return first->result();
}

}  // namespace

bool names_memory(const Module& module, const Instruction& in) {
  const Op op = in.op();
  if (op == Op::OpLoad) return is_handle_type(module, in.type());
  if (op == Op::OpCopyObject)
    return is_handle_type(module, in.type()) || module.pointee(in.type()) != 0;
  return spirv::is_access_chain(op) || op == Op::OpSampledImage || op == Op::OpImage ||
         op == Op::OpImageTexelPointer;
}

Id memory_of(const Module& module, Id pointer) {
  const Instruction* in = &module.definition(pointer);
  // All of these have their source first. It comes earlier, also in a damaged module's circle.
  while (names_memory(module, *in) && &module.definition((*in)[kFirstOperand]) < in)
    in = &module.definition((*in)[kFirstOperand]);
  if (spirv::storage_of(module, in->result()) == StorageClass::PhysicalStorageBuffer)
    return kUnnamedMemory;
  if (in->op() == Op::OpFunctionParameter) return in->result();
  return in->op() == Op::OpVariable ? first_alias(module, in->result()) : kUnnamedMemory;
}

bool is_own_memory(const Module& module, Id memory, Stage stage) {
  const StorageClass storage = spirv::storage_of(module, memory);
  if (storage == StorageClass::Output) return stage != Stage::TessControl && stage != Stage::Mesh;
  return storage == StorageClass::Function || storage == StorageClass::Private;
}

Access access_of(const Module& module, const Instruction& in) {
  const Op op = in.op();
  if (op == Op::OpLoad) return {names_memory(module, in) ? 0 : in[kLoadPointer]};
  if (op == Op::OpStore || op == Op::OpImageWrite) return {0, in[kStorePointer]};
  if (op == Op::OpCopyMemory) return {in[kCopySource], in[kStorePointer]};
  if (spirv::reads_image(op)) return {in[kReadImage]};
  if (spirv::is_atomic(op)) {
    const Id pointer = in[spirv::atomic_pointer(in)];
    return {pointer, op == Op::OpAtomicLoad ? 0 : pointer};
  }
  // interpolateAt... reads through a pointer, and modf and frexp write through one.
  for (const Id argument : in.from(op == Op::OpExtInst ? kExtFirstArgument : in.size())) {
    const StorageClass storage = spirv::storage_of(module, argument);
    if (storage == StorageClass::Input) return {argument};
    if (storage != StorageClass::Max) return {0, argument};
  }
  return {};
}

Effects EffectFinder::of(CodeSpan span) {
  Effects effects;
  for (uint32_t position = span.begin; position < span.end; ++position) {
    const Instruction& in = module_[position];
    if (module_.is_debug(in)) continue;
    effects.has_unknown_instruction |= !id_operands(module_, in).is_known;
    const Access access = access_of(module_, in);
    if (access.read != 0) effects.reads.insert(memory_of(module_, access.read));
    if (access.written != 0) effects.writes.insert(memory_of(module_, access.written));
    if (in.op() == Op::OpFunctionCall) add_call(effects, position);
  }
  return effects;
}

void EffectFinder::add_call(Effects& effects, uint32_t call) {
  const Function* callee = module_.function(module_[call][kCallee]);
  if (callee == nullptr) {
    effects.has_unknown_instruction = true;
    return;
  }
  if (!functions_.contains(callee->id))
    functions_[callee->id] = of({callee->blocks[0].first, callee->last});
  const Effects& own = functions_[callee->id];
  const auto add = [&](const std::set<Id>& from, std::set<Id>& to) {
    for (const Id memory : from) {
      const auto index = std::ranges::find(callee->parameters, memory) - callee->parameters.begin();
      if (index < std::ssize(callee->parameters)) {
        to.insert(memory_of(module_, module_[call][kCallFirstArgument + index]));
      } else if (spirv::storage_of(module_, memory) != StorageClass::Function) {
        to.insert(memory);
      }
    }
  };
  add(own.reads, effects.reads);
  add(own.writes, effects.writes);
  effects.has_unknown_instruction |= own.has_unknown_instruction;
}

std::vector<Id> results_of(const Module& module, CodeSpan span) {
  std::set<Id> used;
  const auto note_uses = [&](uint32_t position) {
    const Instruction& in = module[position];
    if (module.is_debug(in)) return;
    for (const uint32_t at : id_operands(module, in).words) used.insert(in[at]);
  };
  const Function& function = function_at(module, span.begin);
  for (uint32_t position = function.blocks[0].first; position < function.last; ++position) {
    if (!span.contains(position)) note_uses(position);
  }
  std::vector<Id> results;
  for (uint32_t position = span.end; position-- > span.begin;) {
    const Instruction& in = module[position];
    if (in.type() == 0 || !used.contains(in.result())) continue;
    results.push_back(in.result());
    if (names_memory(module, in)) note_uses(position);
  }
  std::ranges::reverse(results);
  return results;
}

uint32_t plain_words(const Module& module, Id type, uint32_t limit) {
  const Instruction& in = module.definition(type);
  const auto words_of = [&](Id part) {
    return &module.definition(part) < &in ? uint64_t{plain_words(module, part, limit)} : 0;
  };
  uint64_t words = 0;
  switch (in.op()) {
    case Op::OpTypeBool:
      return 1;
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      return in[kScalarBits] == 64 ? 2 : 1;
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
      words = words_of(in[kElementType]) * in[kElementCount];
      break;
    case Op::OpTypeArray:
      words = words_of(in[kElementType]) * module.constant(in[kElementCount]).value_or(0);
      break;
    case Op::OpTypeStruct:
      for (const Id member : in.from(2)) {
        const uint64_t own = words_of(member);
        if (own == 0 || (words += own) > limit) return 0;
      }
      break;
    default:
      break;
  }
  return words <= limit ? static_cast<uint32_t>(words) : 0;
}

}  // namespace shaderprobe
