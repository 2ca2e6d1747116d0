#include "instrument/spirv/id_operands.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe::spirv {
namespace {

bool is_between(Op op, Op first, Op last) {
  return op >= first && op <= last;
}

bool has_only_ids(Op op) {
  switch (op) {
    case Op::OpNop:
    case Op::OpUndef:
    case Op::OpFunctionCall:
    case Op::OpImageTexelPointer:
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
    case Op::OpVectorExtractDynamic:
    case Op::OpVectorInsertDynamic:
    case Op::OpCompositeConstruct:
    case Op::OpCopyObject:
    case Op::OpCopyLogical:
    case Op::OpTranspose:
    case Op::OpSampledImage:
    case Op::OpControlBarrier:
    case Op::OpMemoryBarrier:
    case Op::OpPhi:
    case Op::OpLabel:
    case Op::OpBranch:
    case Op::OpUnreachable:
    case Op::OpIsHelperInvocationEXT:
    case Op::OpImageSparseTexelsResident:
      return true;
    default:
      return is_between(op, Op::OpImage, Op::OpFwidthCoarse) || is_atomic(op) || is_return(op) ||
             is_discard(op) ||
             is_between(op, Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap) ||
             is_between(op, Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR) ||
             is_between(op, Op::OpSubgroupAllKHR, Op::OpSubgroupAllEqualKHR) ||
             op == Op::OpSubgroupReadInvocationKHR;
  }
}

/// The word of the one literal among an instruction's ids, or 0.
uint32_t literal_word(Op op) {
  switch (op) {
    case Op::OpImageSampleDrefImplicitLod:
    case Op::OpImageSampleDrefExplicitLod:
    case Op::OpImageSampleProjDrefImplicitLod:
    case Op::OpImageSampleProjDrefExplicitLod:
    case Op::OpImageGather:
    case Op::OpImageDrefGather:
      return 6;
    case Op::OpImageWrite:
    case Op::OpExtInst:
    case Op::OpGroupNonUniformBallotBitCount:
      return 4;
    case Op::OpVariable:
      return kVariableStorage;
    default:
      if (is_between(op, Op::OpImageSampleImplicitLod, Op::OpImageRead)) return 5;
      return is_between(op, Op::OpGroupNonUniformIAdd, Op::OpGroupNonUniformLogicalXor) ? 4 : 0;
  }
}

/// The number of ids that an instruction has in front of its literals, or 0. The ids among a memory
/// access's operands are constants, which nobody needs to follow.
uint32_t leading_ids(Op op) {
  switch (op) {
    case Op::OpLoad:
    case Op::OpArrayLength:
    case Op::OpCompositeExtract:
    case Op::OpSelectionMerge:
      return 1;
    case Op::OpStore:
    case Op::OpCopyMemory:
    case Op::OpVectorShuffle:
    case Op::OpCompositeInsert:
    case Op::OpLoopMerge:
    case Op::OpSwitch:
      return 2;
    case Op::OpBranchConditional:
      return 3;
    default:
      return 0;
  }
}

}  // namespace

IdOperands id_operands(const Module& module, const Instruction& in) {
  const uint32_t first = 1 + (in.type() != 0 ? 1 : 0) + (in.result() != 0 ? 1 : 0);
  const uint32_t literal = literal_word(in.op());
  const uint32_t leading = leading_ids(in.op());
  IdOperands found{.is_known = literal != 0 || leading != 0 || has_only_ids(in.op())};
  for (uint32_t at = first; at < in.size() && (leading == 0 || at < first + leading); ++at) {
    if (at != literal) found.words.push_back(at);
  }
  if (in.op() == Op::OpSwitch) {
    const bool is_wide = module.definition(module.type_of(in[1]))[kScalarBits] == 64;
    const uint32_t step = is_wide ? 3 : 2;
    for (uint32_t at = kSwitchDefault + step; at < in.size(); at += step) found.words.push_back(at);
  }
  return found;
}

bool samples_image(Op op) {
  return is_between(op, Op::OpImageSampleImplicitLod, Op::OpImageDrefGather) &&
         op != Op::OpImageFetch;
}

bool reads_image(Op op) {
  return is_between(op, Op::OpImageSampleImplicitLod, Op::OpImageRead) ||
         is_between(op, Op::OpImageSparseSampleImplicitLod, Op::OpImageSparseDrefGather) ||
         op == Op::OpImageSparseRead;
}

bool reads_buffer(const Module& module, const Instruction& in) {
  if (in.op() != Op::OpLoad && (!is_atomic(in.op()) || in.op() == Op::OpAtomicStore)) return false;
  const Id pointer = in[kLoadPointer];
  const spv::StorageClass storage = storage_of(module, pointer);
  if (storage != spv::StorageClass::Uniform) {
    return storage == spv::StorageClass::StorageBuffer ||
           storage == spv::StorageClass::PhysicalStorageBuffer;
  }
  // Before SPIR-V 1.3, a storage buffer is a uniform whose type says otherwise.
  const Id block = module.pointee(module.type_of(root_of(module, pointer)));
  return !has_fixed_indices(module, pointer) ||
         module.decoration(block, spv::Decoration::BufferBlock);
}

bool has_fixed_indices(const Module& module, Id pointer) {
  // A chain comes after its base, which also ends the walk in a damaged module.
  for (const Instruction* in = &module.definition(pointer);;) {
    if (!is_access_chain(in->op()) && in->op() != Op::OpCopyObject) return true;
    for (const Id index : in->from(kChainFirstIndex)) {
      if (!module.constant(index)) return false;
    }
    const Instruction* base = &module.definition((*in)[kChainBase]);
    if (base->op() == Op::OpNop || base >= in) return false;
    in = base;
  }
}

}  // namespace shaderprobe::spirv
