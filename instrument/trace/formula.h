// A driver may regroup float arithmetic across statements: after `x = a + 1e8; y = x - 1e8;` it may
// give y the value of a, though x has lost it. The trace's values are then true and do not add up.
// To say so, the decoder works each sum out again from the values that the trace shows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace shaderprobe {

struct FormulaTerm {
  enum class Kind : uint8_t { Constant, Variable, Site, Negate, Add, Subtract, Multiply, Divide };

  Kind kind;
  /// A constant's bits, or the index of the variable or site whose latest value is meant.
  uint32_t index = 0;
  uint32_t word = 0;
};

/// One float as the source computes it, in postfix order.
using Formula = std::vector<FormulaTerm>;

/// Gives the bits of a Variable or Site term, if they are known.
using TermValues = std::function<std::optional<uint32_t>(const FormulaTerm&)>;

/// What the formula gives, if rounding cannot explain why that is not `recorded`.
std::optional<float> unexplained_result(const Formula& formula, float recorded,
                                        const TermValues& values);

}  // namespace shaderprobe
