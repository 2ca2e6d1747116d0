#include "replay/compare/pictures.h"

#include <algorithm>
#include <cmath>

namespace shaderprobe {
namespace {

/// From sRGB, with a white of D65.
std::array<double, 3> to_lab(std::array<uint8_t, 3> shown) {
  std::array<double, 3> light{};
  std::ranges::transform(shown, light.begin(), [](uint8_t code) {
    const double value = code / 255.0;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  });
  const auto axis = [&](double red, double green, double blue) {
    const double share =
        (red * light[0] + green * light[1] + blue * light[2]) / (red + green + blue);
    return share > 216.0 / 24389 ? std::cbrt(share) : (24389.0 / 27 * share + 16) / 116;
  };
  const double x = axis(0.4124, 0.3576, 0.1805), y = axis(0.2126, 0.7152, 0.0722),
               z = axis(0.0193, 0.1192, 0.9505);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

}  // namespace

uint64_t PixelMask::count() const {
  return std::count(pixels.begin(), pixels.end(), true);
}

std::optional<PixelBox> PixelMask::bounds() const {
  std::array<uint32_t, 2> low = {width, height}, high{};
  for (uint32_t y = 0; y < height; ++y) {
    for (uint32_t x = 0; x < width; ++x) {
      if (!pixels[size_t{y} * width + x]) continue;
      low = {std::min(low[0], x), std::min(low[1], y)};
      high = {std::max(high[0], x), y};
    }
  }
  if (low[0] == width) return std::nullopt;
  return PixelBox{low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1};
}

void PixelMask::add(const PixelMask& other) {
  if (other.pixels.empty() || pixels.empty()) return;
  const size_t columns = std::max(width, other.width), rows = std::max(height, other.height);
  for (size_t y = 0; y < rows; ++y) {
    for (size_t x = 0; x < columns; ++x) {
      if (other.pixels[y * other.height / rows * other.width + x * other.width / columns])
        pixels[y * height / rows * width + x * width / columns] = true;
    }
  }
}

void PixelMask::remove(const PixelMask& other) {
  for (size_t i = 0; pixels.size() == other.pixels.size() && i < pixels.size(); ++i)
    pixels[i] = pixels[i] && !other.pixels[i];
}

size_t PixelMask::first() const {
  return std::find(pixels.begin(), pixels.end(), true) - pixels.begin();
}

double texel_distance(const Image& one, const Image& other, size_t index) {
  if (!one.integers.empty() && !other.integers.empty())
    return one.integers[index] == other.integers[index] ? 0 : INFINITY;
  double largest = 0;
  for (size_t component = 0; component < 4; ++component) {
    const double a = one.texels[index][component], b = other.texels[index][component];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    largest = std::max(largest, std::isfinite(a - b) ? std::abs(a - b) / std::max(std::abs(a), 1.0)
                                                     : double{INFINITY});
  }
  return largest;
}

bool have_one_size(const std::optional<Image>& one, const std::optional<Image>& other) {
  return one && other && one->width == other->width && one->height == other->height;
}

double colour_distance(const Image& one, const Image& other, uint32_t x, uint32_t y) {
  const std::array<uint8_t, 3> shown = one.display(x, y), theirs = other.display(x, y);
  if (shown == theirs) return 0;
  const std::array<double, 3> a = to_lab(shown), b = to_lab(theirs);
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

PictureDifference compare_pictures(const Image& one, const Image& other, double tolerance) {
  PictureDifference found{{other.width, other.height}};
  if (one.width != other.width || one.height != other.height) {
    found.differing.pixels.flip();
    found.noticeable = other.texels.size();
    return found;
  }
  for (size_t index = 0; index < other.texels.size(); ++index) {
    if (texel_distance(one, other, index) <= tolerance) continue;
    const std::array at = {static_cast<uint32_t>(index % one.width),
                           static_cast<uint32_t>(index / one.width)};
    const double distance = colour_distance(one, other, at[0], at[1]);
    found.differing.pixels[index] = true;
    found.noticeable += distance >= kNoticeableDistance ? 1 : 0;
    found.mean_distance += distance / static_cast<double>(other.texels.size());
    if (distance >= found.largest_distance)
      std::tie(found.largest_distance, found.largest_at) = std::pair(distance, at);
  }
  return found;
}

}  // namespace shaderprobe
