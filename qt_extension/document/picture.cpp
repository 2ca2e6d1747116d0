#include "qt_extension/document/picture.h"

#include <algorithm>
#include <cmath>

#include "replay/error.h"

namespace shaderprobe::ui {
namespace {

/// Leaves out 0 and 1, which depth targets are cleared to.
std::array<float, 2> depth_range(const Image& image) {
  std::array<float, 2> range = {1, 0};
  for (const std::array<float, 4>& texel : image.texels) {
    if (texel[0] > 0 && texel[0] < 1)
      range = {std::min(range[0], texel[0]), std::max(range[1], texel[0])};
  }
  return range[0] < range[1] ? range : std::array<float, 2>{0, 1};
}

}  // namespace

QImage render(const Image& image, const Display& display) {
  QImage shown(static_cast<int>(image.width), static_cast<int>(image.height), QImage::Format_RGB32);
  if (shown.isNull()) throw InputError("the picture is too large to show");
  const std::array<float, 2> range = image.is_depth ? depth_range(image) : std::array{0.0F, 1.0F};
  const auto gain = static_cast<float>(std::exp2(display.exposure)) / (range[1] - range[0]);
  const bool is_colour = image.is_float && display.channel != 3;
  const auto power = static_cast<float>(1 / display.gamma.value_or(is_colour ? 2.2 : 1));
  const auto encode = [&](float value) {
    const float level = std::fmin(std::fmax((value - range[0]) * gain, 0.0F), 1.0F);
    return static_cast<int>(std::lround(255 * (power == 1 ? level : std::pow(level, power))));
  };
  const bool is_grey = display.channel || image.components == 1;
  auto* pixel = reinterpret_cast<QRgb*>(shown.bits());
  for (const std::array<float, 4>& texel : image.texels) {
    const int first = encode(texel[display.channel.value_or(0)]);
    *pixel++ =
        is_grey ? qRgb(first, first, first) : qRgb(first, encode(texel[1]), encode(texel[2]));
  }
  return shown;
}

QImage thumbnail_of(const Image& image) {
  return render(image).scaled(192, 108, Qt::KeepAspectRatio, Qt::SmoothTransformation);
}

}  // namespace shaderprobe::ui
