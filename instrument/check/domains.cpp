#include "instrument/check/domains.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "instrument/passes/operation_names.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kSignBit = 0x80000000, kOneBits = std::bit_cast<uint32_t>(1.0F);
/// From here on, a float rounds to an infinite half.
constexpr uint32_t kHalfLimitBits = std::bit_cast<uint32_t>(65520.0F);

/// A scalar of up to 32 bits. Floats are tested by their bits, which no fast math can assume away.
struct Number {
  Uint bits;

  Uint size() const { return bits & ~kSignBit; }
  Bool is_signed() const { return !(bits < kSignBit); }
  Bool is_zero() const { return size().is(0U); }
  Bool is_negative() const { return is_signed() & !is_zero(); }
  /// Sorts as the float does.
  Uint rank() const { return bits.code->select(is_negative(), bits ^ ~0U, bits | kSignBit); }
};
using Numbers = std::vector<Number>;

struct DomainRule {
  /// What is undefined, in the names of the operands.
  const char* text = nullptr;
  std::function<Bool(const Numbers&)> is_broken;
  /// For what is no function of GLSL.std.450.
  const char* symbol = nullptr;
};

DomainRule standard_rule(uint32_t function) {
  switch (function) {
    case GLSLstd450Pow:
      return {"a < 0, or a = 0 and b <= 0", [](const Numbers& x) {
                return x[0].is_negative() |
                       (x[0].is_zero() & (x.at(1).is_signed() | x[1].is_zero()));
              }};
    case GLSLstd450Sqrt:
      return {"a < 0", [](const Numbers& x) { return x[0].is_negative(); }};
    case GLSLstd450InverseSqrt:
    case GLSLstd450Log:
    case GLSLstd450Log2:
      return {"a <= 0", [](const Numbers& x) { return x[0].is_signed() | x[0].is_zero(); }};
    case GLSLstd450Asin:
    case GLSLstd450Acos:
      return {"|a| > 1", [](const Numbers& x) { return !(x[0].size() <= kOneBits); }};
    case GLSLstd450Atanh:
      return {"|a| >= 1", [](const Numbers& x) { return !(x[0].size() < kOneBits); }};
    case GLSLstd450Acosh:
      return {"a < 1",
              [](const Numbers& x) { return x[0].is_signed() | (x[0].size() < kOneBits); }};
    case GLSLstd450Atan2:
      return {"a = b = 0", [](const Numbers& x) { return x[0].is_zero() & x.at(1).is_zero(); }};
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      return {"b > c", [](const Numbers& x) { return x.at(2).rank() < x[1].rank(); }};
    case GLSLstd450UClamp:
      return {"b > c", [](const Numbers& x) { return x.at(2).bits < x[1].bits; }};
    case GLSLstd450SClamp:
      return {"b > c",
              [](const Numbers& x) { return (x.at(2).bits ^ kSignBit) < (x[1].bits ^ kSignBit); }};
    case GLSLstd450SmoothStep:
      return {"a >= b", [](const Numbers& x) { return x.at(1).rank() <= x[0].rank(); }};
    case GLSLstd450Ldexp:
      return {"b > 128",
              [](const Numbers& x) { return (!x.at(1).is_signed()) & !(x[1].bits <= 128U); }};
    default:
      return {};
  }
}

DomainRule core_rule(Op op, uint32_t width) {
  const auto is_outside = [width](const Numbers& x) {
    const Uint offset = x.at(x.size() - 2).bits, count = x.back().bits;
    return !((offset <= width) & (count <= width) & (offset + count <= width));
  };
  const auto is_too_far = [width](const Numbers& x) { return !(x.at(1).bits < width); };
  const uint32_t lowest = ~0U << (width - 1);
  const uint32_t limit = std::bit_cast<uint32_t>(static_cast<float>(uint64_t{1} << (width - 1)));
  switch (op) {
    case Op::OpShiftLeftLogical:
      return {"b is the width or more", is_too_far, "<<"};
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
      return {"b is the width or more", is_too_far, ">>"};
    case Op::OpBitFieldInsert:
      return {"the field lies outside the word", is_outside, "bitfieldInsert"};
    case Op::OpBitFieldSExtract:
    case Op::OpBitFieldUExtract:
      return {"the field lies outside the word", is_outside, "bitfieldExtract"};
    case Op::OpSDiv:
      return {"the quotient overflows",
              [lowest](const Numbers& x) { return x[0].bits.is(lowest) & x.at(1).bits.is(~0U); },
              "/"};
    case Op::OpSRem:
    case Op::OpSMod:
      return {"a < 0 or b < 0",
              [](const Numbers& x) { return x[0].is_signed() | x.at(1).is_signed(); }, "%"};
    case Op::OpConvertFToU:
      return {"the integer cannot hold a",
              [limit](const Numbers& x) {
                return !(x[0].size() <
                         x[0].bits.code->select(x[0].is_signed(), kOneBits, limit + (1U << 23)));
              },
              "conversion"};
    case Op::OpConvertFToS:
      return {"the integer cannot hold a",
              [limit](const Numbers& x) {
                return !((x[0].size() < limit) | x[0].bits.is(limit | kSignBit));
              },
              "conversion"};
    default:
      return {};
  }
}

/// The scalars of an instruction's operands, for the probes behind it.
class OperandReader {
 public:
  OperandReader(Runtime& runtime, const LValues& lvalues, Code& code)
      : runtime_(runtime), lvalues_(lvalues), code_(code) {}

  FaultReporter::Operand operand(std::string name, Id value) const {
    return {std::move(name), lvalues_.observed(value), runtime_.module.type_of(value)};
  }

  /// Null unless the type is made of numbers of up to 32 bits.
  const Type* scalar_of(Id type) const {
    if (type == 0 || runtime_.values.words(type) - 1 >= 16) return nullptr;
    const TypeTable& types = runtime_.values.types();
    const Type* part = &types[runtime_.values.type(type)];
    while (part->kind == TypeKind::Vector || part->kind == TypeKind::Matrix)
      part = &types[part->element];
    return part->is_scalar() && part->words == 1 ? part : nullptr;
  }

  bool is_float(Id type) const {
    const Type* scalar = scalar_of(type);
    return scalar != nullptr && scalar->kind == TypeKind::Float;
  }

  Numbers numbers_of(const FaultReporter::Operand& given) const {
    spirv::Words words;
    runtime_.values.flatten(code_, given.value, given.type, words);
    Numbers numbers;
    for (const Id each : words) numbers.push_back({{&code_, each}});
    return numbers;
  }

  /// NVIDIA's compiler takes a float to be finite if it sees through the test.
  Bool is_finite(const Number& number) const {
    return (number.bits & (runtime_.hidden_zero(code_) | ~kSignBit)) < kInfinityBits;
  }

  /// Whether a float of it is finite, and too large for a half.
  Bool overflows_a_half(const FaultReporter::Operand& given) const {
    Bool found = code_.truth(false);
    for (const Number& number : is_float(given.type) ? numbers_of(given) : Numbers())
      found = found | (is_finite(number) & !(number.size() < kHalfLimitBits));
    return found;
  }

 private:
  Runtime& runtime_;
  const LValues& lvalues_;
  Code& code_;
};

bool is_relaxed(const Module& module, Id id) {
  return module.decoration(id, spv::Decoration::RelaxedPrecision).has_value();
}

}  // namespace

void check_domain(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                  uint32_t position, bool leaves_nans) {
  const Module& module = runtime.module;
  const Instruction& in = module[position];
  const bool is_standard = module.instruction_set(in) == "GLSL.std.450";
  if (is_standard ? standard_rule(in[kExtNumber]).text == nullptr
                  : core_rule(in.op(), 32).text == nullptr)
    return;
  Code code(runtime.editor, position + 1);
  const OperandReader reader(runtime, lvalues, code);
  const Type* result = reader.scalar_of(in.type());
  if (result == nullptr) return;
  const DomainRule rule =
      is_standard ? standard_rule(in[kExtNumber]) : core_rule(in.op(), result->bits);
  std::vector<FaultReporter::Operand> operands;
  for (const Id id : in.from(is_standard ? kExtFirstArgument : kFirstOperand))
    operands.push_back(reader.operand({static_cast<char>('a' + operands.size())}, id));
  const size_t given = operands.size();
  operands.push_back(reader.operand("result", in.result()));
  if (given == 0 || !std::ranges::all_of(operands, [&](const auto& each) {
        return reader.scalar_of(each.type) != nullptr;
      }))
    return;

  std::vector<Numbers> all;
  all.reserve(operands.size());
  for (const FaultReporter::Operand& operand : operands) all.push_back(reader.numbers_of(operand));
  Bool is_broken = code.truth(false);
  for (size_t component = 0; component < all.back().size(); ++component) {
    Numbers own;
    Bool is_news = code.truth(true);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Number number = all[i][component % all[i].size()];
      if (i < given) own.push_back(number);
      // What is not finite makes a shader a suspect anyway.
      if (!reporter.is_screening() && reader.is_float(operands[i].type) &&
          (i < given || leaves_nans))
        is_news = is_news & reader.is_finite(number);
    }
    own.resize(std::max<size_t>(own.size(), in.op() == Op::OpExtInst ? 3 : 2), Number(own.back()));
    is_broken = is_broken | (rule.is_broken(own) & is_news);
  }
  const uint32_t number = reporter.add(
      position,
      {.fault = Fault::Undefined,
       .operation = rule.symbol != nullptr ? rule.symbol : built_in_function(module, in),
       .detail = rule.text},
      operands);
  reporter.report_value(position, number, is_broken, operands);
}

void check_precision(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                     uint32_t position) {
  static const std::map<Op, const char*> symbols = {{Op::OpFAdd, "+"},
                                                    {Op::OpFSub, "-"},
                                                    {Op::OpFMul, "*"},
                                                    {Op::OpFDiv, "/"},
                                                    {Op::OpVectorTimesScalar, "*"},
                                                    {Op::OpMatrixTimesVector, "*"},
                                                    {Op::OpVectorTimesMatrix, "*"},
                                                    {Op::OpDot, "dot"},
                                                    {Op::OpConvertSToF, "conversion"},
                                                    {Op::OpConvertUToF, "conversion"}};
  const Module& module = runtime.module;
  const Instruction& in = module[position];
  const bool is_standard = module.instruction_set(in) == "GLSL.std.450";
  const bool narrows = in.op() == Op::OpStore &&
                       is_relaxed(module, spirv::root_of(module, in[kStorePointer])) &&
                       !is_relaxed(module, in[kStoreValue]);
  if (!narrows && !((is_standard || symbols.contains(in.op())) && is_relaxed(module, in.result())))
    return;
  Code code(runtime.editor, position + 1);
  const OperandReader reader(runtime, lvalues, code);
  const FaultReporter::Operand result =
      reader.operand(narrows ? "value" : "result", narrows ? in[kStoreValue] : in.result());
  if (!reader.is_float(result.type)) return;
  Bool is_origin = reader.overflows_a_half(result);
  std::vector<FaultReporter::Operand> operands;
  for (const Id id : in.from(narrows       ? in.size()
                             : is_standard ? kExtFirstArgument
                                           : kFirstOperand)) {
    operands.push_back(reader.operand({static_cast<char>('a' + operands.size())}, id));
    if (!reporter.is_screening() && is_relaxed(module, id))
      is_origin = is_origin & !reader.overflows_a_half(operands.back());
  }
  operands.push_back(result);
  const std::string name = narrows       ? lvalues.locate(in[kStorePointer]).name
                           : is_standard ? built_in_function(module, in)
                                         : symbols.at(in.op());
  reporter.report_value(position, reporter.add(position, {Fault::Precision, false, name}, operands),
                        is_origin, operands);
}

void check_output_ranges(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                         Code& code, const Runtime::Entry& entry) {
  const Module& module = runtime.module;
  const OperandReader reader(runtime, lvalues, code);
  for (const auto& [output, parts] : entry.behaviour.variables) {
    const Id type = module.pointee(module.type_of(output));
    if (entry.point.stage != Stage::Fragment ||
        spirv::storage_of(module, output) != StorageClass::Output ||
        module.decoration(output, spv::Decoration::BuiltIn) || !reader.is_float(type))
      continue;
    const FaultReporter::Operand value{"value", code.value(Op::OpLoad, type, {output}), type};
    Uint components = code.number(0);
    const Numbers numbers = reader.numbers_of(value);
    for (size_t i = 0; i < numbers.size(); ++i)
      components = components |
                   code.select(reader.is_finite(numbers[i]) & !(numbers[i].size() < kHalfLimitBits),
                               1U << i, 0U);
    const std::vector<FaultReporter::Operand> operands = {
        value, {"components", components.id, runtime.editor.uint_type()}};
    const uint32_t number = reporter.add(last_write_of(runtime, entry, output),
                                         {.fault = Fault::Infinity,
                                          .operation = lvalues.locate(output).name,
                                          .rule = FaultRule::TargetFormat,
                                          .output = output},
                                         operands);
    reporter.report(number, code.select(components.is(0U), 0U, number), operands);
  }
}

}  // namespace shaderprobe
