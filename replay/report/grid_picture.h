#pragma once

#include <functional>
#include <string>

#include "replay/report/canvas.h"

namespace shaderprobe {

/// A perceptually even colour, from dark violet at 0 to yellow at 1.
Color heat_color(double position);
Color mix(Color a, Color b, double part);

struct GridPicture {
  uint32_t width = 0;
  uint32_t height = 0;
  /// Its cells are pixels, so it keeps its shape. Otherwise a long row is wrapped.
  bool is_target = false;
  std::function<Color(uint32_t x, uint32_t y)> color;

  std::string title, footer;
  /// The legend: its colours from 0 to 1, their values, and whether some lie below and above them.
  std::function<Color(double)> scale = heat_color;
  std::array<double, 2> range{};
  std::array<bool, 2> exceeded{};
};

/// The cells, enlarged if they are few, above a legend.
Canvas draw_grid(const GridPicture& picture);

}  // namespace shaderprobe
