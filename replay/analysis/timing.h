#pragma once

#include <algorithm>

#include <optional>
#include <vector>

#include "replay/target/target.h"

namespace shaderprobe {

/// How a clock was used, and what that cost.
struct Timing {
  Clock clock = Clock::Subgroup;
  ClockCalibration calibration;
  uint32_t repeats = 0;
  /// The share of invocations that each repeat timed.
  double sampled = 1;
  /// What one probe took in the shader itself. It has been taken off a profile's times.
  double probe_ticks = 0;
  /// How many times too long a profile's times still were after that. They have been divided by it.
  double distortion = 1;
  /// The standard deviation of the repeats' totals, as a share of their mean.
  double spread = 0;
  /// Medians of the GPU's time for the event, in nanoseconds.
  std::optional<double> plain_time, probed_time;
  /// The median of probed over plain time.
  std::optional<double> overhead;

  /// Each pair is from replays made one after the other: a GPU slows down while it is idle.
  void set_times(const std::vector<double>& plain, const std::vector<double>& probed);
};

/// A ray's invocation may move to another subgroup, with another clock, at each call of a shader.
inline bool can_time(Clock clock, Stage stage) {
  return clock == Clock::Device || !traces_rays(stage);
}

inline ClockOptions clock_options(const Target& target, const Timing& timing) {
  return {.clock = timing.clock,
          .mask = timing.calibration.mask(),
          .overlaps = !target.quirks().never_overlaps_work};
}

inline constexpr uint32_t kDefaultRepeats = 3;

/// For each event of one run, the GPU times that could be measured in so many plain replays.
std::vector<std::vector<double>> plain_times(Target& target, const ShaderEvents& works,
                                             uint32_t repeats);

/// Nothing if there are no values.
std::optional<double> median(std::vector<double> values);

}  // namespace shaderprobe
