#include "instrument/profile/calibration.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shaderprobe {

spirv::Words spin_shader() {
  return {
#include "spin.comp.inc"
  };
}

spirv::Words calibration_shader(Clock clock) {
  if (clock == Clock::Device) {
    return {
#include "calibrate_device.comp.inc"
    };
  }
  return {
#include "calibrate_subgroup.comp.inc"
  };
}

std::optional<ClockCalibration> calibrate(std::span<const uint32_t> readings) {
  std::vector<uint64_t> times;
  for (size_t at = 0; at + 1 < readings.size(); at += 2) {
    times.push_back(uint64_t{readings[at + 1]} << 32 | readings[at]);
  }
  ClockCalibration found;
  if (!std::ranges::is_sorted(times)) found.bits = std::bit_width(std::ranges::max(times));
  const uint64_t mask = found.bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << found.bits) - 1;

  uint64_t common = 0;
  uint64_t smallest = ~uint64_t{0};
  std::vector<uint64_t> within_pairs;
  for (size_t at = 1; at < times.size(); ++at) {
    const uint64_t interval = (times[at] - times[at - 1]) & mask;
    common = std::gcd(common, interval);
    if (interval != 0) smallest = std::min(smallest, interval);
    if (at % 2 == 1) within_pairs.push_back(interval);
  }
  if (common == 0) return std::nullopt;
  // A clock that often stands still between two reads shows its step in its smallest move, even
  // if that is not always the same, as when microseconds are made from another frequency.
  const auto still = static_cast<size_t>(std::ranges::count(within_pairs, 0));
  // Otherwise only a power of two is believed: the loop itself may take a multiple of 3 cycles.
  found.step = still > within_pairs.size() / 4 ? smallest : uint64_t{1} << std::countr_zero(common);

  // The slowest reads were interrupted.
  std::ranges::sort(within_pairs);
  within_pairs.resize(within_pairs.size() - within_pairs.size() / 100);
  found.read_ticks = static_cast<double>(std::reduce(within_pairs.begin(), within_pairs.end())) /
                     static_cast<double>(within_pairs.size());
  return found;
}

}  // namespace shaderprobe
