#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace shaderprobe {

/// A render target's texels as the numbers that they stand for. sRGB values stay encoded.
struct Image {
  std::string name;
  std::string format;
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t components = 4;
  /// Its values are linear light that may exceed 1, and need encoding to be shown.
  bool is_float = false;
  bool is_depth = false;
  std::vector<std::array<float, 4>> texels;
  /// The same again if the format holds 32-bit integers, which a float would round.
  std::vector<std::array<int64_t, 4>> integers;

  const std::array<float, 4>& at(uint32_t x, uint32_t y) const {
    return texels[size_t{y} * width + x];
  }
  /// As in `0.25, 1, 0`.
  std::string text(uint32_t x, uint32_t y) const;
  /// For the screen.
  std::array<uint8_t, 3> display(uint32_t x, uint32_t y) const;
};

/// A format in RenderDoc's terms.
struct TexelFormat {
  std::string packing;  ///< "Regular", "R10G10B10A2" and so on.
  std::string number;   ///< "UNorm", "Float" and so on.
  uint32_t components = 0;
  uint32_t component_bytes = 0;
  bool bgra = false;
};

/// Fills `image`'s texels, given its size. False for a format that we cannot read.
bool decode_texels(Image& image, const TexelFormat& format, std::span<const std::byte> bytes);

}  // namespace shaderprobe
