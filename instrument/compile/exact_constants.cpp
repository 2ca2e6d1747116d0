#include "instrument/compile/exact_constants.h"

#include <algorithm>

#include "instrument/spirv/code.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/reflection.h"

namespace shaderprobe {
namespace {

/// Works constant expressions out anew from their literals, in code that has no precision.
class ExactConstants {
 public:
  explicit ExactConstants(spirv::Editor& editor) : module_(editor.module()), editor_(editor) {}

  void copy_initializers(const std::set<std::string>& constants) {
    std::map<spirv::Id, std::vector<uint32_t>> stores;
    for (uint32_t position = 0; position < module_.size(); ++position) {
      if (module_[position].op() == spv::Op::OpStore)
        stores[root_of(module_, module_[position][kStorePointer])].push_back(position);
    }
    // Ids rise with the source, and a constant is declared before it is used.
    for (const auto& [variable, positions] : stores) {
      if (positions.size() != 1 || !constants.contains(module_.name(variable))) continue;
      const spirv::Id value = module_[positions[0]][kStoreValue];
      if (!is_constant(value)) continue;
      initializers_[variable] = value;
      if (!module_.decoration(variable, spv::Decoration::RelaxedPrecision)) continue;
      has_rounded_constants_ = true;
      spirv::Code code(editor_, editor_.before(positions[0]));
      std::map<spirv::Id, spirv::Id> copies;
      editor_.replace(positions[0], spv::Op::OpStore, {variable, exact_copy(value, code, copies)});
    }
  }

  /// Needs copy_initializers().
  void copy_calls() {
    std::set<spirv::Id> exact;
    for (uint32_t position = 0; position < module_.size(); ++position) {
      const spirv::Instruction& in = module_[position];
      const bool is_call = in.op() == spv::Op::OpCompositeConstruct ||
                           in.op() == spv::Op::OpExtInst || in.op() == spv::Op::OpDot;
      if (!is_call || !has_rounded_constants_ || !is_constant(in.result())) continue;
      spirv::Code code(editor_, editor_.before(position));
      std::map<spirv::Id, spirv::Id> copies;
      editor_.replace(position, spv::Op::OpCopyObject,
                      {in.type(), in.result(), exact_copy(in.result(), code, copies)});
      exact.insert(in.result());
    }
    for (uint32_t position = 0; position < module_.size(); ++position) {
      const spirv::Instruction& in = module_[position];
      if (in.op() == spv::Op::OpDecorate && exact.contains(in[kDecorationTarget]) &&
          in[kDecorationKind] == spirv::word(spv::Decoration::RelaxedPrecision)) {
        editor_.remove(position);
      }
    }
  }

 private:
  static bool is_literal(spv::Op op) {
    return op >= spv::Op::OpConstantTrue && op <= spv::Op::OpConstantNull;
  }

  /// The words of an operation that are values.
  static std::pair<size_t, size_t> operand_range(const spirv::Instruction& in) {
    if (in.op() == spv::Op::OpCompositeExtract) return {3, 4};
    if (in.op() == spv::Op::OpVectorShuffle) return {3, 5};
    return {in.op() == spv::Op::OpExtInst ? 5 : 3, in.size()};
  }

  /// Whether `value`, or what it points to, comes from nothing but literals and constants.
  bool is_constant(spirv::Id value) const {
    const spirv::Instruction& in = module_.definition(value);
    const spv::Op op = in.op();
    if (is_literal(op)) return true;
    if (op == spv::Op::OpVariable) return initializers_.contains(value);
    if (op == spv::Op::OpFunctionCall || op == spv::Op::OpFunctionParameter || op == spv::Op::OpPhi)
      return false;
    if (op == spv::Op::OpAccessChain) {
      return is_constant(in[kChainBase]) && std::ranges::all_of(in.from(4), [&](spirv::Id index) {
               return module_.definition(index).op() == spv::Op::OpConstant;
             });
    }
    const auto [first, end] = operand_range(in);
    return std::ranges::all_of(in.from(first).first(end - first),
                               [&](spirv::Id part) { return is_constant(part); });
  }

  spirv::Id exact_copy(spirv::Id value, spirv::Code& code, std::map<spirv::Id, spirv::Id>& copies) {
    const spirv::Instruction& in = module_.definition(value);
    if (is_literal(in.op())) return value;
    if (copies.contains(value)) return copies[value];
    if (in.op() == spv::Op::OpLoad) return exact_copy(in[kLoadPointer], code, copies);
    if (in.op() == spv::Op::OpVariable) return exact_copy(initializers_.at(value), code, copies);
    spirv::Words operands(in.from(3).begin(), in.from(3).end());
    if (in.op() == spv::Op::OpAccessChain) {
      operands[0] = exact_copy(operands[0], code, copies);
      for (size_t i = 1; i < operands.size(); ++i)
        operands[i] = module_.definition(operands[i])[kConstantValue];
      return code.value(spv::Op::OpCompositeExtract, module_.pointee(in.type()), operands);
    }
    const auto [first, end] = operand_range(in);
    for (size_t word = first; word < end; ++word)
      operands[word - 3] = exact_copy(in[word], code, copies);
    return copies[value] = code.value(in.op(), in.type(), operands);
  }

  const spirv::Module& module_;
  spirv::Editor& editor_;
  /// The value that each variable has which was a constant in the source.
  std::map<spirv::Id, spirv::Id> initializers_;
  bool has_rounded_constants_ = false;
};

}  // namespace

void keep_constants_exact(spirv::Editor& editor, const std::set<std::string>& constants) {
  ExactConstants exact(editor);
  exact.copy_initializers(constants);
  exact.copy_calls();
}

}  // namespace shaderprobe
