#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace shaderprobe::bench {

/// Each draw is a lit and textured ball at 1920x1080, with a depth test.
struct Scene {
  const char* name;
  /// A ball has twice the square of this many triangles.
  uint32_t segments;
  float radius;
};

constexpr std::array kScenes = {Scene{"1,152 triangles, 32 px", 24, 32},
                                Scene{"32 triangles, 4 px", 4, 4}};

/// In milliseconds; each is the mean of its frames.
struct Times {
  double frame = 0;
  double recording = 0;
};

struct Load {
  /// For each scene.
  double seconds = 0;
  uint32_t draws = 0;
  /// Writes two buffer markers a draw itself, which shows what the driver alone charges.
  bool bare_markers = false;
};

/// Records every frame anew, with two in flight. Sets `name` to the device's.
std::array<Times, kScenes.size()> time_scenes(const Load& load, std::string& name);

}  // namespace shaderprobe::bench
