#pragma once

#include "instrument/passes/runtime.h"
#include "instrument/profile/table.h"

namespace shaderprobe {

/// Where one function's counters and clock probes go. Counters are numbered within the function.
struct FunctionPlan {
  /// Instructions that run together and belong to one region.
  struct Run {
    uint32_t position;  ///< Where a probe goes that comes before them.
    uint32_t region;
    uint32_t counter;
    uint32_t instructions = 0;
    bool counts = false;  ///< Whether the counter is stepped here.
  };
  /// A place where the running region may change.
  struct Crossing {
    uint32_t position;
    uint32_t region;  ///< The one that ends here.
    uint32_t counter;
  };

  const spirv::Function* function = nullptr;
  std::vector<Region> regions;
  std::vector<Run> runs;
  std::vector<uint32_t> first_runs;  ///< By block, and one more for the end.
  std::vector<uint32_t> merges;      ///< By block: the region that it ends, or none.
  std::vector<Crossing> calls;
  /// The calls of functions that lanes may leave one after the other. The first ones wait behind
  /// the call, and that time is the callee's.
  std::vector<Crossing> rejoins;
  std::vector<Crossing> exits;  ///< Returns, discards and the like.
  std::vector<LineCounter> lines;
  std::vector<std::pair<const spirv::Block*, BranchCounter>> branches;
  uint32_t counters = 0;
  std::vector<DerivedCounter> derived;

  /// The crossings between regions that `group` tells apart, without calls and exits.
  std::vector<Crossing> crossings(const std::function<uint32_t(uint32_t region)>& group) const;
};

/// Whether probes add straight to the record buffer. Counters that an invocation keeps to itself
/// are faster to run, but they stay live across the shader, and hundreds of those are slow to
/// compile. Under a condition they must be kept, as only the end shows whether they count.
///
/// A conditional branch then steps one of its four counters, which start before `taken`: the one at
/// taken + 2 * divergent. Nearly all other counts are derived from those.
inline bool counts_in_buffer(const Runtime& runtime) {
  return runtime.has_large_entry() && !runtime.needs_match();
}

/// One for each of the runtime's functions, in the same order.
std::vector<FunctionPlan> plan_costs(const Runtime& runtime);

}  // namespace shaderprobe
