#pragma once

// The shaders' uniform blocks, laid out as std140, with the values that make the picture.

#include <array>
#include <cstdint>

namespace shaderprobe::scene {

using Vec3 = std::array<float, 3>;
using Vec4 = std::array<float, 4>;

constexpr Vec3 kEye{0.5F, 4.2F, -26};
/// Of length 1.
constexpr Vec3 kSunDirection{0.48F, 0.28F, 0.8314F};
constexpr Vec3 kSunColor{4.2F, 2.7F, 1.5F};
constexpr Vec3 kHorizonColor{0.95F, 0.62F, 0.45F};
/// One over the tangent of half the vertical field of view.
constexpr float kFocalLength = 2;

struct Landscape {
  std::array<float, 2> seed{3.7F, 11.2F};
  float frequency = 5;
  float roughness = 0.48F;
  float fjord_width = 0.24F;
  int32_t octaves = 6;
  std::array<float, 2> padding{};
};

struct View {
  std::array<Vec4, 4> world_to_clip;
  Vec3 eye = kEye;
  float haze_density = 0.0085F;
  Vec3 sun_direction = kSunDirection;
  float world_size = 64;
  Vec3 sun_color = kSunColor;
  float peak_height = 11;
  Vec3 haze_color = kHorizonColor;
  float sea_level = 1.5F;
};

struct Sky {
  std::array<Vec4, 3> screen_to_ray;
  Vec3 sun_direction = kSunDirection;
  float cloud_cover = 0.45F;
  Vec3 sun_color = kSunColor;
  float cloud_base = 1;
  Vec3 horizon_color = kHorizonColor;
  float cloud_depth = 0.2F;
  Vec3 zenith_color{0.05F, 0.16F, 0.48F};
  int32_t cloud_steps = 8;
};

struct Grading {
  float exposure = 1.5F;
  float vignette = 0.15F;
  std::array<float, 2> padding{};
};

/// The camera looks along +z with +y up. Matrices are lists of columns.
inline View make_view(float aspect) {
  constexpr float kNear = 0.5F;
  constexpr float kFar = 500;
  const float x = kFocalLength / aspect;
  const float y = -kFocalLength;
  const float z = kFar / (kFar - kNear);
  return {{{{x, 0, 0, 0},
            {0, y, 0, 0},
            {0, 0, z, 1},
            {-x * kEye[0], -y * kEye[1], -z * (kEye[2] + kNear), -kEye[2]}}}};
}

inline Sky make_sky(float aspect) {
  return {{{{aspect / kFocalLength, 0, 0, 0}, {0, -1 / kFocalLength, 0, 0}, {0, 0, 1, 0}}}};
}

}  // namespace shaderprobe::scene
