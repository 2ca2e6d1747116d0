#include "instrument/trace/formula.h"

#include <bit>
#include <cmath>
#include <limits>

namespace shaderprobe {
namespace {

/// Of the result. Less shows only in the digits that a reader does not check.
constexpr double kVisibleShare = 1e-3;
/// Vulkan lets a division be off by 2.5 units in the last place.
constexpr double kRoundingShare = 4 * std::numeric_limits<float>::epsilon();

struct Estimate {
  float rounded;  ///< After each operation.
  double exact;
  double error;  ///< The most by which any way of rounding can miss `exact`.
};

Estimate combine(FormulaTerm::Kind kind, const Estimate& a, const Estimate& b) {
  Estimate result{};
  if (kind == FormulaTerm::Kind::Multiply) {
    result = {a.rounded * b.rounded, a.exact * b.exact,
              a.error * std::abs(b.exact) + b.error * std::abs(a.exact)};
  } else if (kind == FormulaTerm::Kind::Divide) {
    const double exact = b.exact != 0 ? a.exact / b.exact : NAN;
    result = {b.rounded != 0 ? a.rounded / b.rounded : NAN, exact,
              b.exact != 0 ? (a.error + b.error * std::abs(exact)) / std::abs(b.exact) : NAN};
  } else {
    const float sign = kind == FormulaTerm::Kind::Add ? 1 : -1;
    result = {a.rounded + sign * b.rounded, a.exact + sign * b.exact, a.error + b.error};
  }
  result.error += std::abs(result.exact) * kRoundingShare;
  return result;
}

}  // namespace

std::optional<float> unexplained_result(const Formula& formula, float recorded,
                                        const TermValues& values) {
  std::vector<Estimate> stack;
  stack.reserve(formula.size());
  for (const FormulaTerm& term : formula) {
    if (term.kind <= FormulaTerm::Kind::Site) {
      const auto bits = term.kind == FormulaTerm::Kind::Constant ? term.index : values(term);
      if (!bits) return std::nullopt;
      stack.push_back({std::bit_cast<float>(*bits), std::bit_cast<float>(*bits), 0});
    } else if (term.kind == FormulaTerm::Kind::Negate) {
      stack.back() = {-stack.back().rounded, -stack.back().exact, stack.back().error};
    } else {
      const Estimate right = stack.back();
      stack.pop_back();
      stack.back() = combine(term.kind, stack.back(), right);
    }
  }
  if (stack.empty() || !std::isfinite(stack[0].rounded) || !std::isfinite(recorded))
    return std::nullopt;
  const auto& [rounded, exact, error] = stack[0];
  // A GPU may flush the smallest numbers to zero.
  const double allowed = error + kVisibleShare * std::abs(exact) + 1e-30;
  return std::abs(recorded - exact) > allowed ? std::optional(rounded) : std::nullopt;
}

}  // namespace shaderprobe
