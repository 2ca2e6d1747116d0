#include "instrument/slice/scalar_values.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

const Instruction& scalar_type(const Module& module, Id type) {
  const Instruction& in = module.definition(type);
  return in.op() == Op::OpTypeVector ? module.definition(in[kElementType]) : in;
}

/// Anything, for a number that is out of range.
uint32_t bits_in(double number) {
  return std::abs(number) < 0x1p32 ? static_cast<uint32_t>(static_cast<int64_t>(number)) : 0;
}

std::optional<double> integer_result(Op op, uint32_t a, uint32_t b) {
  const int64_t x = static_cast<int32_t>(a);
  const int64_t y = static_cast<int32_t>(b);
  if (b == 0 && op >= Op::OpUDiv && op <= Op::OpSMod) return std::nullopt;
  switch (op) {
    // clang-format off
    case Op::OpSNegate: return 0 - a;
    case Op::OpNot: return ~a;
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a - b;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv: return a / b;
    case Op::OpUMod: return a % b;
    case Op::OpSDiv: return static_cast<uint32_t>(x / y);
    case Op::OpSRem: return static_cast<uint32_t>(x % y);
    case Op::OpSMod: return static_cast<uint32_t>((x % y + y) % y);
    case Op::OpShiftLeftLogical: return a << b % 32;
    case Op::OpShiftRightLogical: return a >> b % 32;
    case Op::OpShiftRightArithmetic: return static_cast<uint32_t>(x >> b % 32);
    case Op::OpBitwiseAnd: case Op::OpLogicalAnd: return a & b;
    case Op::OpBitwiseOr: case Op::OpLogicalOr: return a | b;
    case Op::OpBitwiseXor: return a ^ b;
    case Op::OpLogicalNot: return a == 0;
    case Op::OpIEqual: case Op::OpLogicalEqual: return a == b;
    case Op::OpINotEqual: case Op::OpLogicalNotEqual: return a != b;
    case Op::OpULessThan: return a < b;
    case Op::OpULessThanEqual: return a <= b;
    case Op::OpUGreaterThan: return a > b;
    case Op::OpUGreaterThanEqual: return a >= b;
    case Op::OpSLessThan: return x < y;
    case Op::OpSLessThanEqual: return x <= y;
    case Op::OpSGreaterThan: return x > y;
    case Op::OpSGreaterThanEqual: return x >= y;
    case Op::OpConvertUToF: return static_cast<float>(a);
    case Op::OpConvertSToF: return static_cast<float>(x);
    // clang-format on
    default:
      return std::nullopt;
  }
}

std::optional<double> float_result(Op op, double a, double b) {
  switch (op) {
    // clang-format off
    case Op::OpFNegate: return -a;
    case Op::OpFConvert: return a;
    case Op::OpFAdd: return a + b;
    case Op::OpFSub: return a - b;
    case Op::OpFDiv: return a / b;
    case Op::OpConvertFToU: case Op::OpConvertFToS: return bits_in(a);
    case Op::OpFOrdEqual: return a == b;
    case Op::OpFOrdNotEqual: case Op::OpFUnordNotEqual: return a != b;
    case Op::OpFOrdLessThan: return a < b;
    case Op::OpFOrdLessThanEqual: return a <= b;
    case Op::OpFOrdGreaterThan: return a > b;
    case Op::OpFOrdGreaterThanEqual: return a >= b;
    // clang-format on
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<double> scalar_result(const Module& module, const Instruction& in, uint32_t function,
                                    std::span<const double> operands) {
  const double a = operands.front();
  const double b = operands.back();
  if (function == GLSLstd450FMin || function == GLSLstd450NMin || function == GLSLstd450UMin)
    return std::fmin(a, b);
  if (function == GLSLstd450FMax || function == GLSLstd450NMax || function == GLSLstd450UMax)
    return std::fmax(a, b);
  if ((function == GLSLstd450FClamp || function == GLSLstd450NClamp) && operands.size() == 3)
    return std::fmin(std::fmax(a, operands[1]), b);
  if (in.op() == Op::OpExtInst) return std::nullopt;
  const Instruction& from = scalar_type(module, module.type_of(in[kFirstOperand]));
  const Instruction& to = scalar_type(module, in.type());
  for (const Instruction* type : {&from, &to}) {
    if (type->op() == Op::OpTypeInt && (*type)[kScalarBits] != 32) return std::nullopt;
  }
  if (in.op() == Op::OpBitcast) {
    if (from[kScalarBits] != 32) return std::nullopt;
    return scalar_constant(to, from.op() == Op::OpTypeFloat
                                   ? std::bit_cast<uint32_t>(static_cast<float>(a))
                                   : bits_in(a));
  }
  return from.op() == Op::OpTypeFloat ? float_result(in.op(), a, b)
                                      : integer_result(in.op(), bits_in(a), bits_in(b));
}

std::optional<double> scalar_constant(const Instruction& type, uint64_t bits) {
  if (type.op() != Op::OpTypeFloat) return static_cast<uint32_t>(bits);
  if (type[kScalarBits] == 64) return std::bit_cast<double>(bits);
  return type[kScalarBits] == 32
             ? std::optional<double>(std::bit_cast<float>(static_cast<uint32_t>(bits)))
             : std::nullopt;
}

}  // namespace shaderprobe
