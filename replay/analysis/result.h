#pragma once

#include <algorithm>

#include "replay/session/session.h"

namespace shaderprobe {

/// What every result of a replay says about itself.
struct Provenance {
  std::string capture;
  std::string device;
  std::optional<uint32_t> event;
  Fidelity fidelity;
  std::vector<std::string> warnings;

  static Provenance of(const Session& session, std::optional<uint32_t> event) {
    return {session.capture().filename(), session.device().name, event};
  }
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
  /// The standard deviation of the repeats' totals, as a share of their mean.
  double spread = 0;
  /// Medians of the GPU's time for the event, in nanoseconds.
  std::optional<double> plain_time, probed_time;

  std::optional<double> overhead() const {
    if (!plain_time || !probed_time || *plain_time <= 0) return std::nullopt;
    return *probed_time / *plain_time;
  }
};

inline constexpr uint32_t kDefaultRepeats = 3;

/// Nothing if there are no values.
inline std::optional<double> median(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace shaderprobe
