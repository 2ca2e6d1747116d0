#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/target/image.h"

namespace shaderprobe {

/// A buffer, or some layers of one mip of an image, that an event or a frame can write to.
struct Output {
  /// The texels lie by layer, sample, slice and row.
  struct Layout {
    TexelFormat format;
    uint32_t width = 0, height = 0, depth = 1;
    uint32_t mip = 0, first_layer = 0, layers = 1, samples = 1;
    /// It is a target of the event, so each fragment writes the texel at its own pixel.
    bool is_target = false;
    bool is_bottom_up = false;
  };

  std::string name;
  size_t size = 0;
  uint64_t resource = 0;  ///< RenderDoc's id.
  std::optional<Layout> image;

  /// The name, with the mip and the layers unless they are the first.
  std::string title() const;
};

/// How the contents of one output differ between two replays.
struct Difference {
  std::string resource;
  /// Otherwise the elements are the 32-bit words of a buffer.
  bool is_image = false;
  uint64_t differing = 0, elements = 0;
  /// In one component. Infinite if a NaN came or went; nothing if the format cannot be read.
  std::optional<double> largest;
  /// The same as a share of the old value, or of 1 if that is more. Infinite for integers.
  double largest_share = 0;
  /// No component is off by more than its last bit, or by more than a millionth.
  bool is_slight = false;

  /// For a target: which pixels differ in any layer or sample, from the top left. Not saved.
  std::shared_ptr<const std::vector<bool>> pixels;
  uint32_t width = 0;
};

/// Both are `output.size` bytes.
Difference difference_of(const Output& output, std::span<const std::byte> before,
                         std::span<const std::byte> after);

/// As in `3 of 230,400 pixels of Albedo differ, by at most 1/255`.
std::string describe(const Difference& difference);

}  // namespace shaderprobe
