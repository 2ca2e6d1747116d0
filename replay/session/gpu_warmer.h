#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace shaderprobe {

/// Keeps a GPU at its full frequency while it is timed. Replays leave it mostly idle, so after a
/// few seconds its driver slows it down: NVIDIA's to a sixth. Times from before and after that
/// cannot be compared.
class GpuWarmer {
 public:
  using Duration = std::chrono::duration<double>;

  /// `spin` keeps the GPU busy with a fixed piece of work, and returns how long that took. Returns
  /// once it is as fast as it has been, or has stopped getting faster.
  void warm(std::chrono::steady_clock::time_point now, const std::function<Duration()>& spin);

 private:
  std::optional<Duration> at_full_speed_;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace shaderprobe
