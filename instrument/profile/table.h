#pragma once

#include "instrument/source/source.h"

namespace shaderprobe {

/// A sum of counters, each times its weight.
struct Term {
  uint32_t counter;
  int64_t weight = 1;
};
using Terms = std::vector<Term>;

/// A stretch of code that has a cost of its own.
struct Region {
  enum class Kind : uint8_t { Function, Inlined, Loop, Branch };

  Kind kind = Kind::Function;
  std::string name;
  Location location;
  uint32_t parent = kNone;  ///< Comes earlier in the table.
  Terms entries;
  Terms iterations;
  Terms instructions;  ///< Its own, without its children's.
  Terms clock_reads;   ///< The probes whose cost falls into its own time.
  /// The code that lanes enter it from. None if it never runs.
  uint32_t entry_counter = kNone;

  bool is_function() const { return kind == Kind::Function || kind == Kind::Inlined; }
};
inline constexpr std::array<std::string_view, 4> kRegionKindNames = {"function", "inlined", "loop",
                                                                     "branch"};

struct LineCounter {
  Location location;
  /// Tells the copies of a line apart: one for each call path and each inlined call.
  uint32_t copy;
  uint32_t counter;
  // Each time that the counter is stepped.
  uint32_t instructions = 0;
  uint32_t texture_reads = 0;
  uint32_t buffer_reads = 0;
};

/// The instructions from `position` up to the next such place run as often as the counter says.
struct RunCounter {
  uint32_t position;
  uint32_t counter;
};

struct BranchCounter {
  Location location;
  uint32_t instruction;
  uint32_t counter;
  uint32_t taken = kNone;      ///< None for a switch.
  uint32_t divergent = kNone;  ///< None without subgroup votes.
};

/// A counter that the GPU has not finished: the terms are still to be added to it.
struct DerivedCounter {
  uint32_t counter;
  Terms terms;
};

/// What it takes to read one shader's counters and timers. Shaders have no recursion, so the call
/// tree is known before they run: `regions` has a function once for each way to call it.
struct ProfileTable {
  Source source;
  std::vector<Region> regions;
  std::vector<LineCounter> lines;
  std::vector<BranchCounter> branches;
  std::vector<RunCounter> runs;
  uint32_t counters = 0;
  /// To be worked out in this order.
  std::vector<DerivedCounter> derived;
  std::vector<std::string> warnings;
};

/// The timers of a timing replay: these, then one for each region. Each is two sums: its ticks,
/// and the number of probes that added to them.
inline constexpr uint32_t kEmptyProbeTimer = 0;
inline constexpr uint32_t kFirstRegionTimer = 1;
/// Each timed invocation measures this many probes with nothing between them.
inline constexpr uint32_t kEmptyProbes = 4;

}  // namespace shaderprobe
