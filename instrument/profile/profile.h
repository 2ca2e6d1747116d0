#pragma once

#include <optional>
#include <span>

#include "instrument/clock.h"
#include "instrument/profile/table.h"
#include "instrument/stage.h"

namespace shaderprobe {

/// Ticks summed over all invocations, as estimated by each repeat of a timing replay.
struct Ticks {
  std::vector<double> repeats;

  bool measured() const { return !repeats.empty(); }
  double mean() const;
  /// The standard deviation of the repeats, as a share of their mean.
  double spread() const;
  Ticks& operator+=(const Ticks& other);
};

struct Cost {
  uint64_t instructions = 0;
  std::array<Ticks, 2> ticks;  ///< By Clock.

  const Ticks& on(Clock clock) const { return ticks[static_cast<size_t>(clock)]; }
  Cost& operator+=(const Cost& other);
};

struct ProfileNode {
  Region::Kind kind = Region::Kind::Function;
  std::string name;
  Location location;
  uint32_t parent = kNone;
  /// For a loop or a branch, the function that holds it.
  std::string function;
  uint64_t calls = 0;
  uint64_t iterations = 0;  ///< Passes that went back to a loop's start.
  Cost self;
  Cost total;

  bool is_function() const {
    return kind == Region::Kind::Function || kind == Region::Kind::Inlined;
  }
};

struct LineHits {
  Location location;
  uint64_t hits = 0;
};

struct BranchCounts {
  Location location;
  uint64_t hits = 0;
  std::optional<uint64_t> taken;
  /// The hits at which the invocation's subgroup did not all go one way.
  std::optional<uint64_t> divergent;
};

struct ShaderProfile {
  Stage stage = Stage::Fragment;
  Source source;
  uint64_t invocations = 0;
  /// What ran, parents first. Calls of one function from one place in the tree are one node.
  std::vector<ProfileNode> tree;
  /// Each function once, costliest first. Its own cost includes that of its loops and branches.
  std::vector<ProfileNode> functions;
  /// Each loop and branch once, costliest first.
  std::vector<ProfileNode> regions;
  std::vector<LineHits> lines;
  std::vector<BranchCounts> branches;
};

/// The sums of one timing replay.
class Timers {
 public:
  explicit Timers(std::vector<uint64_t> sums) : sums_(std::move(sums)) {}

  uint64_t probes(size_t timer) const { return sums_.at(2 * timer + 1); }
  /// Nothing if no probe added to it.
  std::optional<double> ticks_per_probe(size_t timer) const;
  uint64_t timed_invocations() const { return probes(kEmptyProbeTimer) / kEmptyProbes; }

 private:
  std::vector<uint64_t> sums_;
};

/// Gathers the sums of one shader's replays.
class ProfileBuilder {
 public:
  /// `table` must outlive the builder.
  ProfileBuilder(Stage stage, const ProfileTable& table, std::vector<uint64_t> counters);

  uint64_t invocations() const;

  /// Adds one repeat, in which some invocations were timed. Each region's time for each probe,
  /// less the probe's own cost, is multiplied by the exact number of its probes.
  ///
  /// Probes also keep a GPU from overlapping work, which that does not undo. So if `reference`,
  /// the mean time of an invocation without probes, is known, all times are scaled to fit it.
  /// Returns how many times too long they were.
  double add_times(Clock clock, const Timers& timers, std::optional<double> reference);

  ShaderProfile finish() const;

 private:
  uint64_t sum(const Terms& terms) const;
  std::vector<ProfileNode> tree() const;
  std::vector<LineHits> lines() const;
  std::vector<BranchCounts> branches() const;

  Stage stage_;
  const ProfileTable& table_;
  std::vector<uint64_t> counters_;
  std::vector<Cost> costs_;  ///< By region.
};

}  // namespace shaderprobe
