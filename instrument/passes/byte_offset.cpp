#include "instrument/passes/byte_offset.h"

#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

std::optional<Uint> byte_offset(Runtime& runtime, Code& code, Id pointer) {
  const Module& module = runtime.module;
  const Instruction& chain = module.definition(pointer);
  if (chain.op() == Op::OpVariable) return code.number(0);
  if (!spirv::is_access_chain(chain.op()) || &module.definition(chain[kChainBase]) >= &chain)
    return std::nullopt;
  std::optional<Uint> offset = byte_offset(runtime, code, chain[kChainBase]);
  Id type = module.pointee(module.type_of(chain[kChainBase]));
  for (const Id index : chain.from(kChainFirstIndex)) {
    const Instruction& whole = module.definition(type);
    if (!offset || whole.op() == Op::OpTypeMatrix) return std::nullopt;
    if (whole.op() == Op::OpTypeStruct) {
      const uint32_t member = module.constant(index).value_or(0);
      offset = *offset + module.decoration(type, spv::Decoration::Offset, member).value_or(0);
      type = whole[size_t{2} + member];
      continue;
    }
    const uint32_t stride = whole.op() == Op::OpTypeVector
                                ? module.definition(whole[kElementType])[kScalarBits] / 8
                                : module.decoration(type, spv::Decoration::ArrayStride).value_or(0);
    offset = *offset + runtime.values.index(code, index) * stride;
    type = whole[kElementType];
  }
  return offset;
}

}  // namespace shaderprobe
