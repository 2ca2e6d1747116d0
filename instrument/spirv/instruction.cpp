#include "instrument/spirv/instruction.h"

#include <cstring>

#include "instrument/error.h"

namespace shaderprobe::spirv {

Instruction::Instruction(std::span<const uint32_t> words) : words_(words) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op() == kOpExtInstWithForwardRefs ? Op::OpExtInst : op(), &has_result,
                        &has_type);
  has_result |= is_type(op());
  if (has_type) type_ = (*this)[1];
  if (has_result) result_ = (*this)[has_type ? 2 : 1];
  if (has_result && result_ == 0)
    throw UnreadableShader("not a well-formed SPIR-V module: an instruction lacks its id");
}

std::string Instruction::string_at(size_t word) const {
  const std::span<const uint32_t> rest = from(word);
  if (rest.empty()) return {};
  const auto* text = reinterpret_cast<const char*>(rest.data());
  return {text, strnlen(text, rest.size_bytes())};
}

bool is_type(Op op) {
  return (op >= Op::OpTypeVoid && op <= Op::OpTypePipe) || op == kOpTypeUntypedPointer ||
         op == kOpTypeCooperativeMatrix || op == kOpTypeBuffer || op == kOpTypeVectorId;
}

bool is_discard(Op op) {
  return op == Op::OpKill || op == Op::OpTerminateInvocation ||
         op == Op::OpDemoteToHelperInvocation;
}

bool ends_invocation(Op op) {
  return is_discard(op) || op == Op::OpIgnoreIntersectionKHR || op == Op::OpTerminateRayKHR ||
         op == Op::OpIgnoreIntersectionNV || op == Op::OpTerminateRayNV ||
         op == Op::OpEmitMeshTasksEXT;
}

uint32_t payload_operand(Op op) {
  return op == Op::OpTraceRayKHR ? 11 : op == Op::OpExecuteCallableKHR ? 2 : 0;
}

bool is_return(Op op) {
  return op == Op::OpReturn || op == Op::OpReturnValue;
}

Words string_words(std::string_view text) {
  Words words(text.size() / 4 + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
}

void append(Words& out, Op op, std::span<const uint32_t> operands) {
  if (operands.size() >= spv::OpCodeMask)
    throw UnreadableShader("with probes, an instruction would be over the limit of 65,535 words");
  out.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | word(op));
  extend(out, operands);
}

}  // namespace shaderprobe::spirv
