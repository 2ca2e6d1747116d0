#include "replay/session/gpu_warmer.h"

#include <algorithm>

namespace shaderprobe {
namespace {

/// Spins within this of each other ran at one speed. They are timed from the host.
constexpr double kSameSpeed = 1.08;
/// A driver that is going to raise the frequency has done so after this long under load. NVIDIA's
/// takes up to 300 ms.
constexpr std::chrono::milliseconds kRampPatience(450);
constexpr std::chrono::milliseconds kLookInterval(30);

}  // namespace

void GpuWarmer::warm(std::chrono::steady_clock::time_point now,
                     const std::function<Duration()>& spin) {
  if (now < next_look_) return;
  Duration fastest = Duration::max(), level = fastest, spent{}, last_gain{};
  while (spent - last_gain < kRampPatience) {
    const Duration time = spin();
    spent += time;
    fastest = std::min(fastest, time);
    if (at_full_speed_ && time <= *at_full_speed_ * kSameSpeed) {
      fastest = std::min(time, *at_full_speed_);
      break;
    }
    if (time * kSameSpeed >= level) continue;
    level = time;
    last_gain = spent;
  }
  // A GPU that has grown hot no longer reaches its old speed.
  at_full_speed_ = fastest;
  next_look_ = now + std::chrono::ceil<std::chrono::nanoseconds>(spent) + kLookInterval;
}

}  // namespace shaderprobe
