#include <fmt/core.h>

#include <cmath>

#include "replay/report/heatmap_report.h"
#include "replay/report/text.h"

namespace shaderprobe {
namespace {

constexpr Color kBackground = {24, 24, 27};
constexpr Color kNeverRan = {0, 0, 0};
constexpr Color kInk = {228, 228, 231};
constexpr int kSmallestWidth = 512;
/// A longer row of threads or vertices is wrapped.
constexpr uint32_t kLongestRow = 512;

Color mix(Color a, Color b, double part) {
  Color mixed;
  for (size_t i = 0; i < 3; ++i)
    mixed[i] = static_cast<uint8_t>(std::lround(a[i] + (b[i] - a[i]) * part));
  return mixed;
}

class Painter {
 public:
  Painter(const Heatmap& map, const HeatmapStyle& style)
      : map_(map),
        style_(style),
        statistics_(statistics_of(map)),
        range_(style.range.value_or(std::array{static_cast<double>(statistics_.low),
                                               static_cast<double>(statistics_.high)})) {
    wrapped_ = map.stage != Stage::Fragment && map.height == 1 && map.width > kLongestRow;
    width_ = static_cast<int>(wrapped_ ? kLongestRow : map.width);
    height_ = static_cast<int>(wrapped_ ? (map.width + kLongestRow - 1) / kLongestRow : map.height);
    if (map.target) {
      // Tiles are drawn at the size of their pixels.
      width_ = static_cast<int>(map.targets[*map.target].width);
      height_ = static_cast<int>(map.targets[*map.target].height);
    }
    zoom_ = std::max(kSmallestWidth / std::max({width_, height_, 1}), 1);
    row_zoom_ = map.target ? zoom_ : std::max(zoom_, 32 / height_);
    scale_ = width_ * zoom_ >= 1000 ? 2 : 1;
  }

  Canvas paint() const {
    const int top = height_ * row_zoom_;
    Canvas canvas(std::max(width_ * zoom_, kSmallestWidth), top + 66 * scale_, kBackground);
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x)
        canvas.fill(x * zoom_, y * row_zoom_, zoom_, row_zoom_, color_at(x, y));
    }
    paint_legend(canvas, top);
    return canvas;
  }

 private:
  Color color_at(uint32_t x, uint32_t y) const {
    size_t index = size_t{y} * width_ + x;
    if (map_.target) index = size_t{y / map_.tile[1]} * map_.width + x / map_.tile[0];
    if (index >= map_.cells.size()) return kBackground;
    const auto value = static_cast<double>(map_.cells[index]);
    const Color heat = heat_color((value - range_[0]) / std::max(range_[1] - range_[0], 1e-9));
    const Image* image = style_.backdrop;
    if (image == nullptr || x >= image->width || y >= image->height)
      return value == 0 ? kNeverRan : heat;
    // In grey, so that the picture's colours cannot be taken for heat.
    const Color under = image->display(x, y);
    const auto grey = static_cast<uint8_t>((under[0] * 54 + under[1] * 183 + under[2] * 19) >> 8);
    return value == 0 ? mix({grey, grey, grey}, kNeverRan, 0.4)
                      : mix({grey, grey, grey}, heat, style_.opacity);
  }

  std::string title() const {
    std::string text = unit_of(map_);
    if (!map_.function.empty()) text += " in " + map_.function;
    const uint32_t first =
        map_.target ? map_.targets[*map_.target].events.front() : map_.events.front().id;
    const uint32_t last =
        map_.target ? map_.targets[*map_.target].events.back() : map_.events.back().id;
    text += first == last ? fmt::format(", event {}", first)
                          : fmt::format(", events {}-{}", first, last);
    return wrapped_ ? text + fmt::format(", {} to a row", kLongestRow) : text;
  }

  void paint_legend(Canvas& canvas, int top) const {
    const int margin = 10 * scale_;
    const int width = canvas.width() - 2 * margin;
    const auto row = [&](int y) { return top + y * scale_; };
    canvas.text(margin, row(7), title(), kInk, scale_);
    for (int x = 0; x < width; ++x)
      canvas.fill(margin + x, row(19), 1, 12 * scale_, heat_color(x / (width - 1.0)));
    const double span = range_[1] - range_[0];
    const int intervals =
        span >= 1 && span < 8 && span == std::floor(span) ? static_cast<int>(span) : 4;
    for (int i = 0; i <= intervals; ++i) {
      std::string label = short_number(range_[0] + span * i / intervals);
      if (i == 0 && static_cast<double>(statistics_.min) < range_[0]) label.insert(0, "<");
      if (i == intervals && static_cast<double>(statistics_.max) > range_[1]) label.insert(0, ">");
      const int x = margin + (width - 1) * i / intervals;
      const int length = static_cast<int>(label.size()) * Canvas::kLetterWidth * scale_;
      canvas.fill(x, row(31), 1, 3 * scale_, kInk);
      canvas.text(std::clamp(x - length / 2, margin, margin + width - length), row(37), label, kInk,
                  scale_);
    }
    canvas.text(
        margin, row(52),
        fmt::format("min {}  median {}  max {} at {},{}  {}: never ran", grouped(statistics_.min),
                    grouped(statistics_.median), grouped(statistics_.max), statistics_.hottest[0],
                    statistics_.hottest[1], style_.backdrop != nullptr ? "grey" : "black"),
        mix(kInk, kBackground, 0.3), scale_);
  }

  const Heatmap& map_;
  const HeatmapStyle& style_;
  HeatmapStatistics statistics_;
  std::array<double, 2> range_;
  bool wrapped_;
  int width_, height_, zoom_, row_zoom_, scale_;
};

}  // namespace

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

Canvas draw_heatmap(const Heatmap& map, const HeatmapStyle& style) {
  return Painter(map, style).paint();
}

}  // namespace shaderprobe
