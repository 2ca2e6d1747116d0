#pragma once

#include <optional>
#include <span>
#include <vector>

#include "instrument/clock.h"
#include "instrument/spirv/instruction.h"

namespace shaderprobe {

struct ClockCalibration {
  /// The smallest amount by which the clock moves.
  uint64_t step = 1;
  /// Its width, if it was seen to wrap; otherwise 64.
  uint32_t bits = 64;
  /// The mean time between two reads with nothing between them, on an idle device.
  double read_ticks = 0;

  uint32_t mask() const { return bits >= 32 ? ~0U : (1U << bits) - 1; }
};

/// A compute shader of one invocation, which fills kCalibrationWords of the buffer at set 0,
/// binding 0 with pairs of readings of `clock`.
spirv::Words calibration_shader(Clock clock);
inline constexpr uint32_t kCalibrationWords = 2048 * 4;

/// One that only keeps the GPU busy, for a few milliseconds. It leaves that buffer as it is.
spirv::Words spin_shader();

/// `readings` holds 64-bit readings, in pairs that were taken back to back. Nothing if the clock
/// never moved.
std::optional<ClockCalibration> calibrate(std::span<const uint32_t> readings);

}  // namespace shaderprobe
