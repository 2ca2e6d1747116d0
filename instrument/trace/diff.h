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

/// Steps correspond by kind and name, not by line, so an edited shader meets its old self. Only
/// what a trace of that `detail` holds is compared.
/// Values that differ are passed over if `is_harmless` says so.
TraceDiff diff(const Invocation& a, const Invocation& b, Detail detail = Detail::Everything,
               const std::function<bool(const Step&, const Step&)>& is_harmless = {});

/// All invocations of one trace against all of another.
struct TraceComparison {
  struct Pair {
    const Invocation* a;
    const Invocation* b;
    TraceDiff found;
  };

  /// The first pair that differs, or else the first.
  std::optional<Pair> shown;
  size_t pairs = 0, differing_pairs = 0;
  /// Invocations of each trace that the other has no counterpart of.
  std::array<std::vector<const Invocation*>, 2> unpaired;
  /// A limit has cut steps or invocations from either.
  bool truncated = false;
  /// Set if one has more detail than this, which could not be compared.
  std::optional<Detail> common_detail;

  /// Nothing if no difference was found, but not all could be compared.
  std::optional<bool> same() const;
};

/// Invocations meet at their pixel, thread, vertex or primitive. If the traces have none of those
/// in common, they meet in their order. The traces must outlive the result.
TraceComparison compare(const Trace& a, const Trace& b);

}  // namespace shaderprobe
