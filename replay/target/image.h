#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  std::array<uint8_t, 3> display(uint32_t x, uint32_t y, float gain = 1) const;
};

/// The texels whose bits differ in two images of one size. Nothing unless there are both.
std::optional<uint64_t> count_differences(const std::optional<Image>& before,
                                          const std::optional<Image>& after);

/// A format in RenderDoc's terms.
struct TexelFormat {
  std::string packing;  ///< "Regular", "R10G10B10A2" and so on.
  std::string number;   ///< "UNorm", "Float" and so on.
  uint32_t components = 0;
  uint32_t component_bytes = 0;
  bool bgra = false;
};

/// Takes the texels of one format apart.
class TexelReader {
 public:
  enum class Number : uint8_t { UNorm, SNorm, UInt, SInt, Float };
  struct Field {
    uint32_t shift;
    uint32_t bits;
  };
  using Codes = std::array<uint32_t, 4>;

  explicit TexelReader(const TexelFormat& format);

  /// 0 for a format that we cannot read.
  size_t components() const { return fields_.size(); }
  /// Of the components. A depth texel may be followed by its stencil and by padding.
  size_t bytes() const { return (fields_.back().shift + fields_.back().bits + 7) / 8; }
  std::optional<size_t> stencil_byte() const { return stencil_byte_; }
  Number number() const { return number_; }
  uint32_t bits(size_t component) const { return fields_[component].bits; }
  /// The bits of each component, in the order of memory.
  Codes codes(const std::byte* texel) const;
  float value(const Codes& codes, size_t component) const;

 private:
  std::vector<Field> fields_;
  Number number_;
  std::optional<size_t> stencil_byte_;
};

/// Fills `image`'s texels, given its size. False for a format that we cannot read.
bool decode_texels(Image& image, const TexelFormat& format, std::span<const std::byte> bytes);

}  // namespace shaderprobe
