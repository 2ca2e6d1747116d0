#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <vector>

namespace shaderprobe {

using Color = std::array<uint8_t, 3>;

/// An RGB picture to draw on. What falls outside it is dropped.
class Canvas {
 public:
  /// The size of a letter, with its spacing, at scale 1.
  static constexpr int kLetterWidth = 6;

  Canvas(int width, int height, Color background);

  int width() const { return width_; }
  int height() const { return height_; }
  Color at(int x, int y) const { return pixels_[static_cast<size_t>(y) * width_ + x]; }

  void fill(int x, int y, int width, int height, Color color);
  /// In a built-in font of capitals and digits, so that no font need be installed.
  void text(int x, int y, std::string_view text, Color color, int scale = 1);

  void write_png(std::ostream& out) const;

 private:
  int width_, height_;
  std::vector<Color> pixels_;
};

}  // namespace shaderprobe
