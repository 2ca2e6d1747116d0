#include "instrument/check/numbers.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "instrument/passes/operation_names.h"
#include "instrument/spirv/id_operands.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

using Operands = std::vector<FaultReporter::Operand>;

constexpr uint32_t kMaxCheckedWords = 64;

/// Whether the shader was translated from Direct3D's bytecode, whose registers and constants have
/// no types. Its integers and masks are kept in floats, where -1 and true look like NaNs.
bool is_typeless(const spirv::Module& module) {
  // vkd3d has a registered number. DXVK gives none, and calls the old entry point from its own.
  constexpr uint32_t kVkd3d = 18;
  const uint32_t generator = module.words()[2] >> 16;
  return generator == kVkd3d ||
         (generator == 0 && std::ranges::any_of(module.functions(), [&](const auto& function) {
            const std::string name = module.name(function.id);
            return name.find("s_main") == 1;
          }));
}

/// How a result depends on its operands.
enum class Reach : uint8_t { None, Component, Whole };

struct Operation {
  Reach reach = Reach::None;
  const char* symbol = nullptr;
};

/// Derivatives and subgroup operations are left out, as their operands are partly other lanes'.
Operation core_operation(Op op) {
  static const std::map<Op, Operation> operations = {
      {Op::OpFAdd, {Reach::Component, "+"}},
      {Op::OpFSub, {Reach::Component, "-"}},
      {Op::OpFMul, {Reach::Component, "*"}},
      {Op::OpFDiv, {Reach::Component, "/"}},
      {Op::OpFRem, {Reach::Component, "%"}},
      {Op::OpFMod, {Reach::Component, "mod"}},
      {Op::OpVectorTimesScalar, {Reach::Component, "*"}},
      {Op::OpMatrixTimesScalar, {Reach::Component, "*"}},
      {Op::OpFConvert, {Reach::Component, "conversion"}},
      {Op::OpConvertSToF, {Reach::Component, "conversion"}},
      {Op::OpConvertUToF, {Reach::Component, "conversion"}},
      {Op::OpQuantizeToF16, {Reach::Component, "conversion"}},
      {Op::OpBitcast, {Reach::Whole, "bit cast"}},
      {Op::OpDot, {Reach::Whole, "dot"}},
      {Op::OpOuterProduct, {Reach::Whole, "outerProduct"}},
      {Op::OpVectorTimesMatrix, {Reach::Whole, "*"}},
      {Op::OpMatrixTimesVector, {Reach::Whole, "*"}},
      {Op::OpMatrixTimesMatrix, {Reach::Whole, "*"}}};
  const auto found = operations.find(op);
  return found == operations.end() ? Operation() : found->second;
}

Reach standard_reach(uint32_t function) {
  if (function >= GLSLstd450Degrees && function <= GLSLstd450InverseSqrt) return Reach::Component;
  switch (function) {
    case GLSLstd450FMix:
    case GLSLstd450SmoothStep:
    case GLSLstd450Fma:
    case GLSLstd450Ldexp:
      return Reach::Component;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackHalf2x16:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Cross:
    case GLSLstd450Normalize:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
      return Reach::Whole;
    default:
      return Reach::None;
  }
}

class NumberCheck {
 public:
  NumberCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter, uint32_t position)
      : runtime_(runtime),
        module_(runtime.module),
        lvalues_(lvalues),
        reporter_(reporter),
        position_(position),
        in_(module_[position]),
        code_(runtime.editor, position + 1) {}

  void run() {
    const Op op = in_.op();
    if (op >= Op::OpUDiv && op <= Op::OpSMod && op != Op::OpFDiv) return check_divisor();
    if (reporter_.is_screening()) screen_operands();
    if (op == Op::OpStore || op == Op::OpImageWrite) return check_write();
    if (!has_floats(in_.type())) return;
    if (op == Op::OpLoad) return check_load();
    if (spirv::reads_image(op))
      return check_read(built_in_function(module_, in_),
                        {operand("coordinate", in_[kReadCoordinate])});
    if (module_.instruction_set(in_) == "GLSL.std.450")
      return check_result(standard_reach(in_[kExtNumber]), built_in_function(module_, in_),
                          in_.from(5));
    if (const Operation operation = core_operation(op);
        operation.reach != Reach::None && !is_harmless_conversion())
      check_result(operation.reach, operation.symbol, in_.from(3));
  }

 private:
  /// One float's state.
  struct Float {
    Bool finite, nan, zero;
  };

  uint32_t float_bits(Id type) {
    uint32_t bits = 0;
    if (type == 0 || runtime_.values.words(type) - 1 >= kMaxCheckedWords) return bits;
    const TypeTable& types = runtime_.values.types();
    for_each_scalar(types, {runtime_.values.type(type)}, [&](Part part) {
      if (types[part.type].kind == TypeKind::Float) bits = types[part.type].bits;
    });
    return bits;
  }
  bool has_floats(Id type) { return float_bits(type) != 0; }

  bool is_harmless_conversion() {
    const Op op = in_.op();
    if (op == Op::OpConvertSToF || op == Op::OpConvertUToF) return float_bits(in_.type()) > 16;
    if (op == Op::OpFConvert)
      return float_bits(in_.type()) > float_bits(module_.type_of(in_[kFirstOperand]));
    return op == Op::OpBitcast &&
           (module_.definition(in_[kFirstOperand]).op() == Op::OpBitcast || is_typeless(module_));
  }

  FaultReporter::Operand operand(const std::string& name, Id value) const {
    return {name, lvalues_.observed(value), module_.type_of(value)};
  }

  /// By their bits, since a driver may take isnan() to be always false. NVIDIA's sees through a
  /// plain test of bits too, so the mask is one that it cannot know.
  std::vector<Float> floats_of(const FaultReporter::Operand& value) {
    std::vector<Float> floats;
    if (!has_floats(value.type)) return floats;
    spirv::Words words;
    runtime_.values.flatten(code_, value.value, value.type, words);
    const TypeTable& types = runtime_.values.types();
    for_each_scalar(types, {runtime_.values.type(value.type)}, [&](Part part) {
      if (types[part.type].kind != TypeKind::Float) return;
      const bool is_double = types[part.type].words == 2;
      const Uint infinity = code_.number(is_double ? 0x7FF00000 : 0x7F800000);
      Uint size = Uint{&code_, words[part.offset + (is_double ? 1 : 0)]} &
                  (runtime_.hidden_zero(code_) | 0x7FFFFFFFU);
      if (is_double) size = size | code_.select(Uint{&code_, words[part.offset]}.is(0U), 0U, 1U);
      floats.push_back({size < infinity, infinity < size, size.is(0U)});
    });
    return floats;
  }

  /// `counts` says for each float of the result whether it is news if that is not finite.
  void report(FaultSite site, const Operands& operands, const std::vector<Float>& result,
              const std::vector<Float>& counts) {
    Bool nan = code_.truth(false);
    Bool infinity = nan;
    for (size_t i = 0; i < result.size(); ++i) {
      if (reporter_.tells_faults_apart()) nan = nan | (result[i].nan & counts[i].nan);
      infinity = infinity | ((!result[i].finite) & counts[i].finite);
    }
    const uint32_t as_nan = reporter_.add(position_, site, operands);
    site.fault = Fault::Infinity;
    const uint32_t as_infinity = reporter_.add(position_, site, operands);
    reporter_.report(as_nan, code_.select(nan, as_nan, code_.select(infinity, as_infinity, 0U)),
                     operands);
    if (site.is_write || !reporter_.follows_values() || !reporter_.wants(as_nan)) return;
    std::vector<Bool> nans, infinities;
    for (size_t i = 0; i < result.size(); ++i) {
      nans.push_back(result[i].nan & counts[i].nan);
      infinities.push_back((!result[i].finite) & (!result[i].nan) & counts[i].finite);
    }
    reporter_.mark_value(position_, as_nan, nans);
    reporter_.mark_value(position_, as_infinity, infinities);
  }

  /// What is not finite in an operand of these is not finite in their result.
  bool can_be_fused() const {
    const Op op = in_.op();
    if (op == Op::OpExtInst)
      return in_[kExtNumber] == GLSLstd450Fma || in_[kExtNumber] == GLSLstd450FMix;
    return op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul || op == Op::OpFDiv ||
           (op >= Op::OpVectorTimesScalar && op <= Op::OpDot);
  }

  void screen(Id value) {
    if (is_constant(value) && is_finite_constant(value)) return;
    const FaultReporter::Operand given = operand("", value);
    if (!has_floats(given.type)) return;
    spirv::Words words;
    runtime_.values.flatten(code_, given.value, given.type, words);
    const TypeTable& types = runtime_.values.types();
    for_each_scalar(types, {runtime_.values.type(given.type)}, [&](Part part) {
      const Type& scalar = types[part.type];
      if (scalar.kind != TypeKind::Float ||
          !reporter_.is_first_screening(origin_of(runtime_, {given.value, part.offset})))
        return;
      const Uint magnitude = Uint{&code_, words[part.offset + scalar.words - 1]} & 0x7FFFFFFFU;
      scalar.words == 1 ? reporter_.suspect_if_not_finite(magnitude)
                        : reporter_.suspect(!(magnitude < 0x7FF00000U));
    });
  }

  /// The places where a sum or a product is put to another use.
  void screen_operands() {
    const Op op = in_.op();
    std::span<const Id> used;
    if (module_.instruction_set(in_) == "GLSL.std.450" && !can_be_fused()) used = in_.from(5);
    if ((op >= Op::OpConvertFToU && op <= Op::OpBitcast) || op == Op::OpFRem || op == Op::OpFMod ||
        (op >= Op::OpFOrdEqual && op <= Op::OpFUnordGreaterThanEqual) || op == Op::OpIsNan ||
        op == Op::OpIsInf || (op >= Op::OpDPdx && op <= Op::OpFwidthCoarse)) {
      used = in_.from(3);
    }
    for (const Id value : used) screen(value);
    if (op == Op::OpFDiv) screen_divisor();
    if (spirv::reads_image(op)) screen(in_[kReadCoordinate]);
    if (spirv::is_atomic(op) && op != Op::OpAtomicStore) screen(in_[kAtomicValue]);
  }

  /// A division by zero is found also if its result is never used.
  void screen_divisor() {
    for (const Float& part : floats_of(operand("", in_[kSecondOperand])))
      reporter_.suspect(part.zero | !part.finite);
  }

  bool is_constant(Id value) const {
    const Op op = module_.definition(value).op();
    return op == Op::OpConstant || op == Op::OpConstantComposite ||
           op == spirv::kOpConstantCompositeReplicate;
  }

  bool is_finite_constant(Id value, int depth = 0) const {
    const Instruction& in = module_.definition(value);
    if (in.op() == Op::OpConstantComposite || in.op() == spirv::kOpConstantCompositeReplicate) {
      // A matrix has two levels. Anything deeper is left to the probes.
      return depth < 2 && std::ranges::all_of(in.from(3), [&](Id part) {
               return is_finite_constant(part, depth + 1);
             });
    }
    const Instruction& type = module_.definition(in.type());
    if (in.op() != Op::OpConstant || type.op() != Op::OpTypeFloat) return true;
    const uint32_t exponent = type[kScalarBits] == 16   ? 0x7C00
                              : type[kScalarBits] == 64 ? 0x7FF00000
                                                        : 0x7F800000;
    return (in[in.size() - 1] & exponent) != exponent;
  }

  /// Whatever the other sites miss ends up here: a constant, a derivative, another lane's value.
  void check_write() {
    const bool is_image = in_.op() == Op::OpImageWrite;
    const StorageClass storage =
        is_image ? StorageClass::Image : storage_of(module_, in_[kStorePointer]);
    const Id value = in_[is_image ? 3 : 2];
    if (storage == StorageClass::Function || storage == StorageClass::Private) return;
    if (reporter_.is_screening()) return screen(value);
    if (storage == StorageClass::Workgroup || (is_constant(value) && is_finite_constant(value)))
      return;
    // As it is written, not as a copy of the arithmetic has it.
    const Operands operands = {{"value", value, module_.type_of(value)}};
    const std::vector<Float> written = floats_of(operands[0]);
    if (written.empty()) return;
    const Bool is_news = !reporter_.has_origin(code_);
    report({.operation = is_image ? "an image" : lvalues_.locate(in_[kStorePointer]).name,
            .is_write = true},
           operands, written, std::vector<Float>(written.size(), {is_news, is_news}));
  }

  void check_result(Reach reach, const std::string& name, std::span<const Id> ids) {
    if (reach == Reach::None) return;
    if (reporter_.is_screening()) return can_be_fused() ? void() : screen(in_.result());
    Operands operands;
    for (const Id id : ids.first(std::min<size_t>(ids.size(), 3)))
      operands.push_back(operand({static_cast<char>('a' + operands.size())}, id));
    operands.push_back(operand("result", in_.result()));
    const std::vector<Float> result = floats_of(operands.back());
    if (result.empty()) return;
    std::vector<Float> counts(reach == Reach::Whole ? 1 : result.size(),
                              {code_.truth(true), code_.truth(true)});
    for (size_t index = 0; index + 1 < operands.size(); ++index) {
      // A constant has no site of its own, as when the compiler has worked out sqrt(-1.0).
      if (is_constant(ids[index])) continue;
      const std::vector<Float> floats = floats_of(operands[index]);
      for (size_t i = 0; !floats.empty() && i < std::max(floats.size(), counts.size()); ++i) {
        const Float& given = floats[i % floats.size()];
        Float& count = counts[i % counts.size()];
        count.finite = count.finite & given.finite;
        count.nan = count.nan & given.finite;
      }
    }
    counts.resize(result.size(), Float(counts[0]));
    report({.operation = name}, operands, result, counts);
  }

  void check_read(const std::string& name, Operands operands) {
    if (reporter_.is_screening()) return screen(in_.result());
    // What is read at a coordinate that is not finite was not put there by the resource.
    Bool is_news = code_.truth(true);
    for (const FaultReporter::Operand& given : operands) {
      for (const Float& part : floats_of(given)) is_news = is_news & part.finite;
    }
    operands.push_back(operand("result", in_.result()));
    const std::vector<Float> result = floats_of(operands.back());
    report({.is_read = true, .operation = name}, operands, result,
           std::vector<Float>(result.size(), {is_news, is_news}));
  }

  void check_load() {
    const StorageClass storage = storage_of(module_, in_[kLoadPointer]);
    if (storage == StorageClass::Uniform && is_typeless(module_)) return;
    const bool is_attribute = storage == StorageClass::Input && runtime_.entries.size() == 1 &&
                              runtime_.entries[0].point.stage == Stage::Vertex;
    const bool is_loose =
        storage == StorageClass::UniformConstant && holds_numbers(module_, in_.type());
    if (!is_attribute && !is_loose && storage != StorageClass::Uniform &&
        storage != StorageClass::StorageBuffer && storage != StorageClass::PushConstant &&
        storage != StorageClass::PhysicalStorageBuffer &&
        storage != StorageClass::ShaderRecordBufferKHR) {
      return;
    }
    const LValue lvalue = lvalues_.locate(in_[kLoadPointer]);
    Operands indices;
    for (const Id index : lvalue.indices) {
      if (indices.size() < 3) indices.push_back(operand("index", index));
    }
    check_read(lvalue.name, indices);
  }

  void check_divisor() {
    const Id type = module_.type_of(in_[kSecondOperand]);
    if (module_.constant(in_[kSecondOperand]).value_or(0) != 0 ||
        runtime_.values.type(type) == kNone)
      return;
    spirv::Words words;
    runtime_.values.flatten(code_, in_[kSecondOperand], type, words);
    Bool zero = code_.truth(false);
    const TypeTable& types = runtime_.values.types();
    for_each_scalar(types, {runtime_.values.type(type)}, [&](Part part) {
      const Uint last{&code_, words[part.offset + types[part.type].words - 1]};
      zero = zero | (Uint{&code_, words[part.offset]} | last).is(0U);
    });
    const Operands operands = {operand("a", in_[kFirstOperand]), operand("b", in_[kSecondOperand])};
    const bool divides = in_.op() == Op::OpUDiv || in_.op() == Op::OpSDiv;
    const uint32_t number =
        reporter_.add(position_, {Fault::DivisionByZero, false, divides ? "/" : "%"}, operands);
    reporter_.report_value(position_, number, zero, operands);
  }

  Runtime& runtime_;
  const spirv::Module& module_;
  const LValues& lvalues_;
  FaultReporter& reporter_;
  uint32_t position_;
  const Instruction& in_;
  Code code_;
};

}  // namespace

void check_numbers(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                   uint32_t position) {
  NumberCheck(runtime, lvalues, reporter, position).run();
}

}  // namespace shaderprobe
