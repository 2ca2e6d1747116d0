#include "replay/report/grid_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "replay/text/text.h"

namespace shaderprobe {
namespace {

constexpr Color kBackground = {24, 24, 27};
constexpr Color kInk = {228, 228, 231};
constexpr int kSmallestWidth = 512;
constexpr uint32_t kLongestRow = 512;

void paint_legend(Canvas& canvas, const GridPicture& picture, const std::string& title, int top,
                  int scale) {
  const int margin = 10 * scale;
  const int width = canvas.width() - 2 * margin;
  const auto row = [&](int y) { return top + y * scale; };
  canvas.text(margin, row(7), title, kInk, scale);
  for (int x = 0; x < width; ++x)
    canvas.fill(margin + x, row(19), 1, 12 * scale, picture.scale(x / (width - 1.0)));
  const double span = picture.range[1] - picture.range[0];
  const int intervals =
      span >= 1 && span < 8 && span == std::floor(span) ? static_cast<int>(span) : 4;
  for (int i = 0; i <= intervals; ++i) {
    std::string label = short_number(picture.range[0] + span * i / intervals);
    if (i == 0 && picture.exceeded[0]) label.insert(0, "<");
    if (i == intervals && picture.exceeded[1]) label.insert(0, ">");
    const int x = margin + (width - 1) * i / intervals;
    const int length = static_cast<int>(label.size()) * Canvas::kLetterWidth * scale;
    canvas.fill(x, row(31), 1, 3 * scale, kInk);
    canvas.text(std::clamp(x - length / 2, margin, margin + width - length), row(37), label, kInk,
                scale);
  }
  canvas.text(margin, row(52), picture.footer, mix(kInk, kBackground, 0.3), scale);
}

}  // namespace

Color mix(Color a, Color b, double part) {
  Color mixed;
  for (size_t i = 0; i < 3; ++i)
    mixed[i] = static_cast<uint8_t>(std::lround(a[i] + (b[i] - a[i]) * part));
  return mixed;
}

Color heat_color(double position) {
  // Nine even steps of viridis (van der Walt, Smith and Firing; CC0).
  constexpr std::array<Color, 9> kSteps = {{{68, 1, 84},
                                            {71, 45, 123},
                                            {59, 82, 139},
                                            {44, 114, 142},
                                            {33, 145, 140},
                                            {40, 174, 128},
                                            {94, 201, 98},
                                            {173, 220, 48},
                                            {253, 231, 37}}};
  const double scaled = std::clamp(position, 0.0, 1.0) * (kSteps.size() - 1);
  const size_t below = std::min(static_cast<size_t>(scaled), kSteps.size() - 2);
  return mix(kSteps[below], kSteps[below + 1], scaled - static_cast<double>(below));
}

Canvas draw_grid(const GridPicture& picture) {
  const bool wrapped = !picture.is_target && picture.height == 1 && picture.width > kLongestRow;
  const auto width = static_cast<int>(wrapped ? kLongestRow : picture.width);
  const auto height =
      static_cast<int>(wrapped ? (picture.width + kLongestRow - 1) / kLongestRow : picture.height);
  const int zoom = std::max(kSmallestWidth / std::max({width, height, 1}), 1);
  const int row_zoom = picture.is_target ? zoom : std::max(zoom, 32 / height);
  const int scale = width * zoom >= 1000 ? 2 : 1;
  Canvas canvas(std::max(width * zoom, kSmallestWidth), height * row_zoom + 66 * scale,
                kBackground);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const uint32_t column = wrapped ? y * width + x : x;
      if (column < picture.width)
        canvas.fill(x * zoom, y * row_zoom, zoom, row_zoom, picture.color(column, wrapped ? 0 : y));
    }
  }
  paint_legend(canvas, picture,
               wrapped ? fmt::format("{}, {} to a row", picture.title, kLongestRow) : picture.title,
               height * row_zoom, scale);
  return canvas;
}

}  // namespace shaderprobe
