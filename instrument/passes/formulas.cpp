#include "instrument/passes/formulas.h"

#include <map>
#include "instrument/spirv/operands.h"

namespace shaderprobe {
namespace {

class FormulaBuilder {
 public:
  FormulaBuilder(const spirv::Module& module, const ShownTerms& shown)
      : module_(module), shown_(shown) {}

  /// 0 unless it is a 32-bit float or a vector of them, which the driver must keep at 32 bits.
  uint32_t components_of(spirv::Id value) const {
    const spirv::Instruction& type = module_.definition(module_.type_of(value));
    const bool is_vector = type.op() == spirv::Op::OpTypeVector;
    const spirv::Instruction& scalar = is_vector ? module_.definition(type[kElementType]) : type;
    if (scalar.op() != spirv::Op::OpTypeFloat || scalar[kScalarBits] != 32 ||
        module_.decoration(value, spv::Decoration::RelaxedPrecision)) {
      return 0;
    }
    return is_vector ? type[kElementCount] : 1;
  }

  Formula build(spirv::Id value, uint32_t component) {
    steps_left_ = kMaxSteps;
    formula_.clear();
    return add(value, component) ? formula_ : Formula();
  }

 private:
  using Op = spirv::Op;
  using Kind = FormulaTerm::Kind;

  static constexpr int kMaxSteps = 48;

  bool emit(FormulaTerm term) {
    formula_.push_back(term);
    return true;
  }

  /// A component of several values that are laid end to end.
  bool add_among(std::span<const spirv::Id> values, uint32_t component) {
    for (const spirv::Id value : values) {
      const uint32_t count = components_of(value);
      if (count == 0) return false;
      if (component < count) return add(value, component);
      component -= count;
    }
    return false;
  }

  bool add(spirv::Id value, uint32_t component) {
    static const std::map<Op, Kind> operators = {{Op::OpFAdd, Kind::Add},
                                                 {Op::OpFSub, Kind::Subtract},
                                                 {Op::OpFMul, Kind::Multiply},
                                                 {Op::OpFDiv, Kind::Divide}};
    if (--steps_left_ < 0 || component >= components_of(value)) return false;
    if (const std::optional<FormulaTerm> term = shown_(value))
      return emit({term->kind, term->index, term->word + component});
    const spirv::Instruction& in = module_.definition(value);
    if (const auto found = operators.find(in.op()); found != operators.end())
      return add(in[kFirstOperand], component) && add(in[kSecondOperand], component) &&
             emit({found->second});
    switch (in.op()) {
      case Op::OpConstant:
        return emit({Kind::Constant, in[kConstantValue]});
      case Op::OpFNegate:
        return add(in[kFirstOperand], component) && emit({Kind::Negate});
      case Op::OpVectorTimesScalar:
        return add(in[kFirstOperand], component) && add(in[kSecondOperand], 0) &&
               emit({Kind::Multiply});
      case Op::OpCompositeExtract:
        return add(in[kFirstOperand], in[kSecondOperand]);
      case Op::OpVectorShuffle:
        return in.size() > 5 && add_among(in.from(3).first(2), in[size_t{5} + component]);
      case Op::OpConstantComposite:
      case Op::OpCompositeConstruct:
        return add_among(in.from(3), component);
      default:
        return false;
    }
  }

  const spirv::Module& module_;
  const ShownTerms& shown_;
  Formula formula_;
  int steps_left_ = 0;
};

}  // namespace

std::vector<Formula> formulas_of(const spirv::Module& module, spirv::Id value,
                                 const ShownTerms& shown) {
  FormulaBuilder builder(module, shown);
  std::vector<Formula> formulas(builder.components_of(value));
  for (uint32_t i = 0; i < formulas.size(); ++i) formulas[i] = builder.build(value, i);
  return formulas;
}

}  // namespace shaderprobe
