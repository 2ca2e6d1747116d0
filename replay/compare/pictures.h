// How two images differ, in their numbers and to the eye.
#pragma once

#include "replay/target/fidelity.h"
#include "replay/target/image.h"

namespace shaderprobe {

/// Some pixels of an image.
struct PixelMask {
  uint32_t width = 0, height = 0;
  std::vector<bool> pixels;

  PixelMask() = default;
  PixelMask(uint32_t width, uint32_t height)
      : width(width), height(height), pixels(size_t{width} * height) {}

  uint64_t count() const;
  /// Nothing if it has none.
  std::optional<PixelBox> bounds() const;
  /// Adds another's pixels, stretched to this size.
  void add(const PixelMask& other);
  /// Takes away those of another of this size.
  void remove(const PixelMask& other);
  /// The index of the first. There must be one.
  size_t first() const;
};

/// The largest difference of a component: a share of the first value, or of 1 if that is more.
/// Infinite for integers, and where a NaN came or went.
double texel_distance(const Image& one, const Image& other, size_t index);

/// Whether they can be compared pixel by pixel.
bool have_one_size(const std::optional<Image>& one, const std::optional<Image>& other);

/// The distance of two pixels as they are shown, in CIELAB. About 2.3 can just be noticed.
double colour_distance(const Image& one, const Image& other, uint32_t x, uint32_t y);
inline constexpr double kNoticeableDistance = 2.3;

struct PictureDifference {
  /// Those beyond the tolerance. All, if the sizes differ.
  PixelMask differing;
  /// Of those, the ones that can be noticed.
  uint64_t noticeable = 0;
  /// See colour_distance. The mean is of all pixels.
  double largest_distance = 0, mean_distance = 0;
  std::array<uint32_t, 2> largest_at{};
};

/// `tolerance` is a texel_distance.
PictureDifference compare_pictures(const Image& one, const Image& other, double tolerance);

}  // namespace shaderprobe
