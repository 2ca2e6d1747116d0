#pragma once

#include "instrument/trace/trace.h"

namespace shaderprobe {

/// A step of each of two invocations. kNone stands for the end of one that has no more steps.
using StepPair = std::array<uint32_t, 2>;

struct TraceDiff {
  /// The inputs that differ. They are listed apart, as two pixels always differ in some.
  std::vector<StepPair> inputs;
  /// The first value that differs while both still take the same way.
  std::optional<StepPair> first_value;
  /// Where their ways part: a branch that they take differently, or else the first steps that do
  /// not correspond.
  std::optional<StepPair> parting;

  bool same() const { return inputs.empty() && !first_value && !parting; }
};

/// Steps correspond by kind and name, not by line, so an edited shader meets its old self.
TraceDiff diff(const Invocation& a, const Invocation& b);

}  // namespace shaderprobe
