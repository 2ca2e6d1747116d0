#pragma once

#include <algorithm>

#include "replay/session/session.h"

namespace shaderprobe {

/// An event that a result should cover, and that could not be probed.
struct Skipped {
  uint32_t event = 0;
  std::string reason;
};

/// Adds the events that are not there yet, and keeps the list in order.
void add_skipped(std::vector<Skipped>& to, const std::vector<Skipped>& more);

/// What every result of a replay says about itself.
struct Provenance {
  std::string capture;
  std::string device;
  std::optional<uint32_t> event;
  Fidelity fidelity;
  std::vector<std::string> warnings;
  /// The shaders that ran in place of captured ones, as in `fragment=fix.frag`.
  std::vector<std::string> replaced;
  /// Of a live run. `capture` is then the program's name.
  std::optional<uint64_t> frame;
  std::vector<Skipped> skipped;

  /// No event was left out, and none was cut short.
  bool is_complete() const { return skipped.empty() && fidelity.cut_events.empty(); }

  static Provenance of(const Session& session, std::optional<uint32_t> event);
};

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

inline constexpr uint32_t kDefaultRepeats = 3;

/// Nothing if there are no values.
std::optional<double> median(std::vector<double> values);

}  // namespace shaderprobe
