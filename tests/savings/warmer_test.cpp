#include "replay/session/gpu_warmer.h"

#include <gtest/gtest.h>

namespace shaderprobe::test {
namespace {

using namespace std::chrono_literals;

/// A GPU whose driver raises the frequency by a step after each 50 ms of load.
class Warming : public testing::Test {
 protected:
  /// Returns how long that took.
  GpuWarmer::Duration warm_after(std::chrono::milliseconds pause) {
    GpuWarmer::Duration spent{}, since_step{};
    warmer_.warm(now_ += pause, [&] {
      const GpuWarmer::Duration time = 4000ms / static_cast<double>(megahertz);
      spent += time;
      if ((since_step += time) < 50ms) return time;
      since_step = {};
      megahertz = std::min(megahertz + 200, top);
      return time;
    });
    now_ += std::chrono::ceil<std::chrono::nanoseconds>(spent);
    return spent;
  }

  int megahertz = 600, top = 2000;

 private:
  GpuWarmer warmer_;
  std::chrono::steady_clock::time_point now_;
};

TEST_F(Warming, BringsASlowGpuToItsTopAndThenOnlyLooks) {
  warm_after(1s);
  EXPECT_EQ(megahertz, 2000);
  EXPECT_EQ(warm_after(1ms), 0ms);
  EXPECT_EQ(warm_after(1s), 2ms);
  megahertz = 600;
  warm_after(5s);
  EXPECT_EQ(megahertz, 2000);
}

TEST_F(Warming, TakesWhatAHotGpuStillReaches) {
  warm_after(1s);
  megahertz = top = 1000;
  EXPECT_LT(warm_after(1s), 1s);
  EXPECT_EQ(warm_after(1s), 4ms);
}

}  // namespace
}  // namespace shaderprobe::test
