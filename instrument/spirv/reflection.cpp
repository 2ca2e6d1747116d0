#include "instrument/spirv/reflection.h"

#include <algorithm>
#include "instrument/spirv/operands.h"

namespace shaderprobe::spirv {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::StorageClass;

/// Malformed modules may define ids in circles.
constexpr int kMaxChain = 256;

bool is_lane_operation(Op op) {
  return (op >= Op::OpGroupNonUniformElect && op <= Op::OpGroupNonUniformQuadSwap) ||
         (op >= Op::OpSubgroupBallotKHR && op <= Op::OpSubgroupReadInvocationKHR) ||
         (op >= Op::OpGroupIAddNonUniformAMD && op <= Op::OpGroupSMaxNonUniformAMD) ||
         op == Op::OpGroupNonUniformPartitionNV || op == Op::OpBeginInvocationInterlockEXT;
}

/// The operands that may be pointers to variables.
std::span<const uint32_t> pointer_operands(const Module& module, const Instruction& in) {
  const auto some = [&](size_t first, size_t count) {
    return in.from(first).first(std::min(count, in.from(first).size()));
  };
  const Op op = in.op();
  if (op == Op::OpLoad || op == Op::OpCopyObject || is_access_chain(op)) return some(3, 1);
  if (is_untyped_chain(op)) return some(4, 1);
  if (op == Op::OpStore) return some(1, 1);
  if (op == Op::OpCopyMemory) return some(1, 2);
  if (op == Op::OpFunctionCall) return in.from(4);
  if (module.instruction_set(in) == "GLSL.std.450") return in.from(5);
  return {};
}

bool writes_resource(const Module& module, const Instruction& in) {
  if (in.op() == Op::OpImageWrite) return true;
  if (is_atomic(in.op())) return in.op() != Op::OpAtomicLoad;
  if (in.op() != Op::OpStore && in.op() != Op::OpCopyMemory) return false;
  const StorageClass storage = storage_of(module, in[kStorePointer]);
  return storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
         storage == StorageClass::PhysicalStorageBuffer;
}

void note_instruction(Behaviour& found, const Module& module, const Instruction& in) {
  found.discards |= is_discard(in.op());
  found.has_loops |= in.op() == Op::OpLoopMerge;
  found.shares_between_lanes |= is_lane_operation(in.op());
  if (writes_resource(module, in)) {
    found.has_side_effects = true;
    const Id target = in[is_atomic(in.op()) ? atomic_pointer(in) : 1];
    found.writes_by_address |= storage_of(module, target) == StorageClass::PhysicalStorageBuffer;
  }
  for (const Id operand : pointer_operands(module, in)) {
    const Instruction& variable = module.definition(operand);
    if (variable.op() != Op::OpVariable ||
        variable[kVariableStorage] == word(StorageClass::Function))
      continue;
    const auto index =
        is_access_chain(in.op()) ? module.constant(in[kChainFirstIndex]) : std::nullopt;
    found.variables[operand].insert(index.value_or(Module::kWhole));
  }
}

void note_interface(Behaviour& found, const Module& module, Id variable) {
  const bool is_output = storage_of(module, variable) == StorageClass::Output;
  const bool is_used = found.variables.contains(variable);
  if (const auto value = module.decoration(variable, Decoration::BuiltIn)) {
    const auto built_in = static_cast<BuiltIn>(*value);
    if (is_used) found.built_ins.insert(built_in);
    if (is_output) found.built_in_outputs.insert(built_in);
    found.writes_sample_mask |= is_output && is_used && built_in == BuiltIn::SampleMask;
  }
  found.runs_per_sample |= is_used && module.decoration(variable, Decoration::Sample);
}

std::optional<uint32_t> evaluate(const Module& module, Id id, const Specialisation& values,
                                 int depth = 0) {
  const Instruction& in = module.definition(id);
  if (in.op() == Op::OpSpecConstant) {
    const auto spec_id = module.decoration(id, Decoration::SpecId);
    const auto found = spec_id ? values.find(*spec_id) : values.end();
    return found == values.end() ? in[kConstantValue] : static_cast<uint32_t>(found->second);
  }
  if (in.op() != Op::OpSpecConstantOp || depth > 16) return module.constant(id);
  const auto a = evaluate(module, in[4], values, depth + 1);
  const auto b = evaluate(module, in[5], values, depth + 1);
  if (!a || !b) return std::nullopt;
  const auto op = static_cast<Op>(in[kSpecConstantOp]);
  if (op == Op::OpIAdd) return *a + *b;
  if (op == Op::OpISub) return *a - *b;
  if (op == Op::OpIMul) return *a * *b;
  if (op == Op::OpUDiv && *b != 0) return *a / *b;
  return std::nullopt;
}

}  // namespace

Behaviour behaviour_of(const Module& module, const EntryPoint& entry) {
  Behaviour found;
  std::map<Id, uint64_t> sizes;
  for (const Function* function : module.reachable_from({entry.function})) {
    uint64_t size = 0;
    for (uint32_t position = function->first; position < function->last; ++position) {
      note_instruction(found, module, module[position]);
      size += module.is_debug(module[position]) ? 0 : 1;
    }
    for (const uint32_t call : function->calls) size += sizes[module.callee(call).id];
    sizes[function->id] = std::min<uint64_t>(size, ~0U);
  }
  found.inlined_size = sizes[entry.function];
  for (const Id variable : entry.interface) note_interface(found, module, variable);
  const auto uses = [&](BuiltIn built_in) { return found.built_ins.contains(built_in); };
  found.writes_depth = uses(BuiltIn::FragDepth) || uses(BuiltIn::FragStencilRefEXT);
  found.runs_per_sample |= uses(BuiltIn::SampleId) || uses(BuiltIn::SamplePosition);
  found.declares_early_tests =
      module.execution_mode(entry, spv::ExecutionMode::EarlyFragmentTests) != nullptr;
  return found;
}

std::optional<std::array<uint32_t, 3>> workgroup_size(const Module& module, const EntryPoint& entry,
                                                      const Specialisation& values) {
  const auto three_ids = [&](const Instruction& in) -> std::optional<std::array<uint32_t, 3>> {
    const auto x = evaluate(module, in[3], values);
    const auto y = evaluate(module, in[4], values);
    const auto z = evaluate(module, in[5], values);
    if (!x || !y || !z) return std::nullopt;
    return std::array{*x, *y, *z};
  };
  // A constant decorated WorkgroupSize overrides the execution modes.
  for (uint32_t position = 0, end = module.functions_start(); position < end; ++position) {
    const Instruction& in = module[position];
    if (in.op() == Op::OpDecorate && in[kDecorationKind] == word(Decoration::BuiltIn) &&
        in[kDecorationValue] == word(BuiltIn::WorkgroupSize)) {
      return three_ids(module.definition(in[kDecorationTarget]));
    }
  }
  if (const Instruction* mode = module.execution_mode(entry, spv::ExecutionMode::LocalSizeId)) {
    return three_ids(*mode);
  }
  if (const Instruction* mode = module.execution_mode(entry, spv::ExecutionMode::LocalSize)) {
    return std::array{(*mode)[3], (*mode)[4], (*mode)[5]};
  }
  return std::nullopt;
}

bool is_access_chain(Op op) {
  return op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain;
}

bool is_untyped_chain(Op op) {
  return op == kOpUntypedAccessChain || op == kOpUntypedInBoundsAccessChain;
}

Id root_of(const Module& module, Id pointer) {
  for (int step = 0; step < kMaxChain; ++step) {
    const Instruction& in = module.definition(pointer);
    const bool is_untyped = is_untyped_chain(in.op());
    if (!is_access_chain(in.op()) && in.op() != Op::OpCopyObject && !is_untyped) break;
    pointer = in[is_untyped ? 4 : 3];
  }
  return pointer;
}

StorageClass storage_of(const Module& module, Id pointer) {
  const Instruction& type = module.definition(module.type_of(pointer));
  const bool is_pointer = type.op() == Op::OpTypePointer || type.op() == kOpTypeUntypedPointer;
  return is_pointer ? static_cast<StorageClass>(type[kPointerStorage]) : StorageClass::Max;
}

bool holds_numbers(const Module& module, Id type) {
  // A part comes before its whole, which also ends the walk in a damaged module.
  const Instruction* part = &module.definition(type);
  while (part->op() == Op::OpTypeArray && &module.definition((*part)[kElementType]) < part)
    part = &module.definition((*part)[kElementType]);
  return part->op() >= Op::OpTypeBool && part->op() <= Op::OpTypeMatrix;
}

bool is_atomic(Op op) {
  return (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor) || op == Op::OpAtomicFAddEXT ||
         op == Op::OpAtomicFMinEXT || op == Op::OpAtomicFMaxEXT;
}

uint32_t atomic_pointer(const Instruction& atomic) {
  return atomic.op() == Op::OpAtomicStore ? 1 : 3;
}

}  // namespace shaderprobe::spirv
