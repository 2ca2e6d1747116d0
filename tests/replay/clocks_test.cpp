// The host's side of timing, on clocks that neither lavapipe nor NVIDIA has.

#include <gtest/gtest.h>

#include "instrument/profile/calibration.h"
#include "instrument/profile/profile.h"
#include "replay/analysis/profile.h"

namespace shaderprobe {
namespace {

/// Pairs of readings, `read` apart, of a clock that moves in steps of `step`.
std::vector<uint32_t> readings(uint64_t step, uint32_t bits, uint64_t read) {
  std::vector<uint32_t> words;
  uint64_t time = 0x1234567890;
  for (uint64_t pair = 0; pair < 2048; ++pair) {
    for (const uint64_t pause : {read, 900 + pair % 23 * 37}) {
      const uint64_t value = time / step * step & ~uint64_t{0} >> (64 - bits);
      words.insert(words.end(), {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
      time += pause;
    }
  }
  return words;
}

TEST(Calibration, FindsTheWidthOfAClockThatWraps) {
  const ClockCalibration found = calibrate(readings(1, 20, 12)).value();
  EXPECT_EQ(found.bits, 20);
  EXPECT_EQ(found.mask(), 0xFFFFF);
  EXPECT_EQ(found.step, 1);
  EXPECT_EQ(found.read_ticks, 12);
}

TEST(Calibration, FindsCoarseSteps) {
  EXPECT_EQ(calibrate(readings(32, 64, 100))->step, 32);
  EXPECT_EQ(calibrate(readings(1000, 64, 20))->step, 1000);
  EXPECT_EQ(calibrate(readings(1000, 64, 20))->mask(), ~0U);
  EXPECT_FALSE(calibrate(std::vector<uint32_t>(64, 7)));
}

/// main runs 100 times and calls `leaf` 1,000 times. Each has a probe for each time that it ends,
/// and main one more for each call.
ProfileTable small_table() {
  return {.regions = {{.name = "main",
                       .entries = {{0}},
                       .instructions = {{0, 5}},
                       .clock_reads = {{0}, {1}}},
                      {.name = "leaf",
                       .parent = 0,
                       .entries = {{1}},
                       .instructions = {{1, 2}},
                       .clock_reads = {{1}}}},
          .counters = 2};
}

TEST(Times, AreScaledUpFromTheSampleWithoutTheProbesCost) {
  const ProfileTable table = small_table();
  // Ten invocations were timed. A probe takes 8 ticks; main has 10 between probes, leaf 48.
  const Timers timers({40 * 8, 40, 110 * 10, 110, 100 * 48, 100});
  for (const std::optional<double> reference : {std::optional<double>(), std::optional(211.0)}) {
    ProfileBuilder builder(Stage::Compute, table, {100, 1000});
    const double scale = reference ? 0.5 : 1;
    EXPECT_EQ(builder.add_times(Clock::Device, timers, reference), 1 / scale);
    const ShaderProfile profile = builder.finish();
    EXPECT_EQ(profile.functions[0].self.on(Clock::Device).mean(), 1100 * 2 * scale);
    EXPECT_EQ(profile.functions[1].self.on(Clock::Device).mean(), 1000 * 40 * scale);
    EXPECT_EQ(profile.functions[0].total.on(Clock::Device).mean(), 42200 * scale);
  }
}

TEST(Times, ShorterThanAStepAreBelowResolution) {
  const ProfileTable table = small_table();
  ProfileBuilder builder(Stage::Compute, table, {100, 1000});
  builder.add_times(Clock::Device, Timers({0, 40, 110 * 500, 110, 0, 100}), {});
  const ProfileResult result{.shaders = {builder.finish()},
                             .timings = {{Clock::Device, {.step = 1000}}}};
  EXPECT_FALSE(result.below_resolution(result.shaders[0].functions[0]));
  EXPECT_TRUE(result.below_resolution(result.shaders[0].functions[1]));
}

}  // namespace
}  // namespace shaderprobe
