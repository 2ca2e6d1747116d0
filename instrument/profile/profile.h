#pragma once

#include <map>
#include <optional>
#include <span>

#include "instrument/clock.h"
#include "instrument/profile/saving.h"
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
  /// The instructions as if all lanes of their subgroups had been active. 0 if that is not known.
  uint64_t lanes = 0;

  const Ticks& on(Clock clock) const { return ticks[static_cast<size_t>(clock)]; }
  /// The ticks of the first clock that has any, or else the instructions.
  double weight() const;
  /// The share of lanes that were active.
  std::optional<double> lane_use() const;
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

struct LineCost {
  Location location;
  uint64_t hits = 0;
  /// Without that of the functions that it calls, and without ticks.
  Cost cost;
  uint64_t texture_reads = 0;
  uint64_t buffer_reads = 0;
  /// Found to be the same in every invocation. Only the costliest lines are examined.
  bool has_uniform_reads = false;
  bool has_uniform_value = false;
};

/// How often some instructions ran, and in subgroups of how many lanes in all.
struct RunCounts {
  uint64_t hits = 0;
  uint64_t lanes = 0;
};

/// A figure that the driver gives of the shader as it has compiled it, such as its registers.
struct DriverStatistic {
  std::string name;
  std::string description;
  double value = 0;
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
  std::vector<LineCost> lines;
  std::vector<BranchCounts> branches;
  /// The largest first, and last those that could not be measured.
  std::vector<Saving> savings;
  /// Of the lanes that a fragment shader was started in.
  std::optional<double> helper_share;
  /// Fragments for each pixel that has any.
  std::optional<double> overdraw;
  std::vector<DriverStatistic> statistics;
  /// By the position of their first instruction. A saved profile does not have these.
  std::map<uint32_t, RunCounts> runs;

  RunCounts counts_at(uint32_t position) const;
  /// Null unless it was measured.
  const Saving* saving_of(const ProfileNode& node) const;
  /// That of the whole line, or else that of its reads.
  const Saving* saving_of(Location line) const;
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

  /// LaneCounts::lanes. Call it before add_times.
  void set_lanes(std::vector<uint64_t> lanes);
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
  uint64_t lanes_at(uint32_t counter) const {
    return counter < lanes_.size() ? lanes_[counter] : 0;
  }
  void charge_idle_lanes(std::vector<double>& times) const;
  std::vector<ProfileNode> tree() const;
  std::vector<LineCost> lines() const;
  std::vector<BranchCounts> branches() const;

  Stage stage_;
  const ProfileTable& table_;
  std::vector<uint64_t> counters_, lanes_;
  std::vector<Cost> costs_;  ///< By region.
};

}  // namespace shaderprobe
