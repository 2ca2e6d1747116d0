#include "instrument/slice/operations.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "instrument/slice/scalar_values.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kMaxFollowedScalars = 1U << 16;
/// The weight of what steers a result without being a part of it, such as a threshold.
constexpr float kSteering = 0.1F;
/// A term of 0 is still a term: a clamp may have made it of a NaN.
constexpr float kLeastShare = 1e-4F;

class Operation {
 public:
  Operation(DataFlow& flow, const Module& module, const Instruction& in,
            const std::vector<FlowNodes>& operands)
      : flow_(flow),
        module_(module),
        in_(in),
        operands_(operands),
        count_(count_scalars(module, in.type())),
        function_(module.instruction_set(in) == "GLSL.std.450" ? in[kExtNumber]
                                                               : word(GLSLstd450Bad)) {}

  FlowNodes run() {
    if (std::ranges::any_of(operands_, &FlowNodes::empty)) return of_everything();
    FlowNodes result = moved();
    if (result.empty()) result = multiplied();
    for (uint32_t i = 0; result.size() < count_ && goes_by_component(module_, in_, count_, sizes());
         ++i)
      result.push_back(component(i));
    return result.size() == count_ ? result : of_everything();
  }

 private:
  uint32_t add(std::optional<double> value, std::vector<FlowNode::Edge> edges) {
    flow_.nodes.push_back({.value = value, .edges = std::move(edges)});
    return static_cast<uint32_t>(flow_.nodes.size() - 1);
  }
  std::optional<double> value(uint32_t node) const { return flow_.nodes[node].value; }
  /// A scalar operand goes with every component.
  uint32_t at(size_t operand, uint32_t i) const {
    const FlowNodes& nodes = operands_.at(operand);
    return nodes[nodes.size() == 1 ? 0 : i % nodes.size()];
  }

  /// Terms share a sum by their size.
  std::vector<FlowNode::Edge> shared_among(const FlowNodes& terms) const {
    double total = 0;
    for (const uint32_t term : terms) total += std::abs(value(term).value_or(NAN));
    std::vector<FlowNode::Edge> edges;
    for (const uint32_t term : terms) {
      const double share = total > 0 && std::isfinite(total)
                               ? std::abs(*value(term)) / total
                               : 1.0 / static_cast<double>(terms.size());
      edges.push_back({term, std::max(static_cast<float>(share), kLeastShare)});
    }
    return edges;
  }

  /// Each factor makes all of a product.
  uint32_t product(uint32_t a, uint32_t b) {
    // Nothing comes through a factor of 0.
    return add(value(a) && value(b) ? std::optional(*value(a) * *value(b)) : std::nullopt,
               {{a, value(b) == 0.0 && value(a) != 0.0 ? 0 : 1.0F},
                {b, value(a) == 0.0 && value(b) != 0.0 ? 0 : 1.0F}});
  }

  uint32_t sum(const FlowNodes& terms) {
    std::optional<double> total = 0;
    for (const uint32_t term : terms)
      total = total && value(term) ? std::optional(*total + *value(term)) : std::nullopt;
    return add(total, shared_among(terms));
  }

  std::vector<size_t> sizes() const {
    std::vector<size_t> found(operands_.size());
    std::ranges::transform(operands_, found.begin(), &FlowNodes::size);
    return found;
  }

  FlowNodes moved() {
    if (const auto index =
            in_.op() == Op::OpVectorExtractDynamic ? value(at(1, 0)) : std::nullopt) {
      const uint32_t chosen = at(0, static_cast<uint32_t>(*index));
      return {add(value(chosen), {{chosen, 1}, {at(1, 0)}})};
    }
    FlowNodes all, result;
    for (const FlowNodes& operand : operands_)
      all.insert(all.end(), operand.begin(), operand.end());
    for (const uint32_t from : moved_scalars(module_, in_, sizes()))
      result.push_back(from < all.size() ? all[from] : add({}, {}));
    return result;
  }

  /// Dot products and those of matrices, whose scalars lie by column.
  FlowNodes multiplied() {
    const Op op = in_.op();
    if (op != Op::OpDot && (op < Op::OpVectorTimesMatrix || op > Op::OpMatrixTimesMatrix))
      return {};
    const FlowNodes& left = operands_.at(0);
    const FlowNodes& right = operands_.at(1);
    const uint32_t columns = op == Op::OpDot || op == Op::OpMatrixTimesVector
                                 ? 1
                                 : module_.definition(in_.type())[kElementCount];
    const uint32_t rows = count_ / columns;
    const auto inner = static_cast<uint32_t>(right.size() / columns);
    FlowNodes result;
    for (uint32_t i = 0; i < count_ && left.size() == size_t{rows} * inner; ++i) {
      FlowNodes terms;
      for (uint32_t k = 0; k < inner; ++k)
        terms.push_back(product(left[k * rows + i % rows], right[i / rows * inner + k]));
      result.push_back(sum(terms));
    }
    return result;
  }

  /// For a minimum, a maximum or a clamp.
  uint32_t choice(const FlowNodes& candidates, std::optional<double> result) {
    std::vector<FlowNode::Edge> edges;
    // What a limit has cut off still has a part in the colour.
    for (const uint32_t node : candidates)
      edges.push_back({node, !result || value(node) == result ? 1 : kSteering});
    return add(result, std::move(edges));
  }

  uint32_t component(uint32_t i) {
    FlowNodes own;
    std::vector<double> numbers;
    for (size_t operand = 0; operand < operands_.size(); ++operand) {
      if (const auto number = value(own.emplace_back(at(operand, i)))) numbers.push_back(*number);
    }
    const std::optional<double> result = numbers.size() == own.size()
                                             ? scalar_result(module_, in_, function_, numbers)
                                             : std::nullopt;
    switch (in_.op()) {
      case Op::OpFAdd:
      case Op::OpFSub:
        return add(result, shared_among(own));
      case Op::OpFMul:
      case Op::OpVectorTimesScalar:
      case Op::OpMatrixTimesScalar:
        return product(own.at(0), own.at(1));
      case Op::OpSelect:
        if (!value(own[0])) break;
        own = {own.at(value(own[0]) != 0.0 ? 1 : 2), own[0]};
        return add(value(own[0]), {{own[0], 1}, {own[1]}});
      default:
        break;
    }
    if (function_ == GLSLstd450Fma) return sum({product(own.at(0), own.at(1)), own.at(2)});
    if (function_ == GLSLstd450FMix) {
      const uint32_t rest = add(value(own.at(2)) ? std::optional(1 - *value(own[2])) : std::nullopt,
                                {{own[2], kSteering}});
      return sum(
          {product(own[0], rest), product(own[1], add(value(own[2]), {{own[2], kSteering}}))});
    }
    if ((function_ >= GLSLstd450FMin && function_ <= GLSLstd450SClamp) ||
        function_ >= GLSLstd450NMin)
      return choice(own, result);
    std::vector<FlowNode::Edge> edges;
    const bool is_threshold = function_ == GLSLstd450Step || function_ == GLSLstd450SmoothStep;
    for (const uint32_t node : own) edges.push_back({node, is_threshold ? kSteering : 1});
    if (function_ == GLSLstd450Pow) edges.back().weight = kSteering;
    return add(result, std::move(edges));
  }

  FlowNodes of_everything() {
    FlowNodes all;
    for (const FlowNodes& operand : operands_)
      all.insert(all.end(), operand.begin(), operand.end());
    const uint32_t joined = add({}, shared_among(all));
    FlowNodes result;
    for (uint32_t i = 0; i < count_; ++i) result.push_back(add({}, {{joined, 1}}));
    return result;
  }

  DataFlow& flow_;
  const Module& module_;
  const Instruction& in_;
  const std::vector<FlowNodes>& operands_;
  uint32_t count_;
  uint32_t function_;
};

}  // namespace

uint32_t count_scalars(const Module& module, Id type) {
  const Instruction& in = module.definition(type);
  if (in.op() >= Op::OpTypeBool && in.op() <= Op::OpTypeFloat) return 1;
  if (in.op() == Op::OpTypePointer)
    return in[kPointerStorage] == word(StorageClass::PhysicalStorageBuffer) ? 1 : 0;
  const auto of = [&](Id part) {
    return &module.definition(part) < &in ? uint64_t{count_scalars(module, part)} : 0;
  };
  uint64_t count = 0;
  if (in.op() == Op::OpTypeVector || in.op() == Op::OpTypeMatrix)
    count = of(in[kElementType]) * in[kElementCount];
  if (in.op() == Op::OpTypeArray)
    count = of(in[kElementType]) * module.definition(in[kElementCount])[kConstantValue];
  for (const Id member : in.from(in.op() == Op::OpTypeStruct ? 2 : in.size())) {
    if ((count += of(member)) > kMaxFollowedScalars) break;
  }
  return count <= kMaxFollowedScalars ? static_cast<uint32_t>(count) : 0;
}

TypedPart part_at(const Module& module, TypedPart whole, uint32_t index) {
  const Instruction& in = module.definition(whole.type);
  if (in.op() != Op::OpTypeStruct)
    return {in[kElementType], whole.offset + index * count_scalars(module, in[kElementType])};
  for (uint32_t member = 0; member < index && member + 2 < in.size(); ++member)
    whole.offset += count_scalars(module, in[size_t{2} + member]);
  return {in[size_t{2} + index], whole.offset};
}

std::vector<uint32_t> moved_scalars(const Module& module, const Instruction& in,
                                    const std::vector<size_t>& sizes) {
  const uint32_t count = count_scalars(module, in.type());
  const auto part = [&](uint32_t first_index) {
    TypedPart found{module.type_of(in[first_index - 1])};
    for (const uint32_t index : in.from(first_index)) found = part_at(module, found, index);
    return found.offset;
  };
  std::vector<uint32_t> places(count);
  switch (in.op()) {
    case Op::OpCopyObject:
    case Op::OpCopyLogical:
    case Op::OpCompositeConstruct:
    case Op::OpCompositeExtract:
      std::iota(places.begin(), places.end(),
                in.op() == Op::OpCompositeExtract ? part(kSecondOperand) : 0);
      return places;
    case Op::OpCompositeInsert: {
      const auto inserted = static_cast<uint32_t>(sizes.empty() ? 0 : sizes[0]);
      const uint32_t first = part(kSecondOperand + 1);
      for (uint32_t i = 0; i < count; ++i)
        places[i] = i - first < inserted ? i - first : inserted + i;
      return places;
    }
    case Op::OpVectorShuffle:
      return {in.from(kSecondOperand + 1).begin(), in.from(kSecondOperand + 1).end()};
    case Op::OpTranspose:
      for (uint32_t i = 0, columns = module.definition(in.type())[kElementCount];
           i < count && columns - 1 < count; ++i)
        places[i] = i % (count / columns) * columns + i / (count / columns);
      return places;
    default:
      return {};
  }
}

bool goes_by_component(const Module& module, const Instruction& in, uint32_t count,
                       const std::vector<size_t>& sizes) {
  if (sizes.empty() ||
      !std::ranges::all_of(sizes, [&](size_t size) { return size == count || size == 1; }))
    return false;
  const Op op = in.op();
  if (op != Op::OpExtInst)
    return op >= Op::OpConvertFToU && op <= Op::OpFwidthCoarse && op != Op::OpOuterProduct &&
           op != Op::OpMatrixTimesMatrix;
  const uint32_t function = in[kExtNumber];
  return module.instruction_set(in) == "GLSL.std.450" &&
         (function <= GLSLstd450Fma ? function != GLSLstd450MatrixInverse
                                    : function >= GLSLstd450FindILsb);
}

FlowNodes compute(DataFlow& flow, const Module& module, const Instruction& in,
                  const std::vector<FlowNodes>& operands) {
  return Operation(flow, module, in, operands).run();
}

}  // namespace shaderprobe
