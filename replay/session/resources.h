#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shaderprobe {

/// A buffer or an image of a capture.
struct Resource {
  struct Use {
    uint32_t event = 0;
    /// RenderDoc's word, such as `ColorTarget`, `PS_Resource` or `CopyDst`.
    std::string usage;
  };

  uint64_t id = 0;
  std::string name;
  /// By the program. RenderDoc names the rest by a number, which differs between captures.
  bool is_named = false;
  uint64_t bytes = 0;
  /// Empty for a buffer, which has none of the sizes either.
  std::string format;
  uint32_t width = 0, height = 0, depth = 0;
  uint32_t mips = 0, layers = 0, samples = 0;
  /// In order, as far as RenderDoc knows them. It does not follow buffer addresses.
  std::vector<Use> uses;

  bool is_image() const { return !format.empty(); }
  /// Of a mip. The layers of a 3D image are its slices.
  std::array<uint32_t, 3> size_at(uint32_t mip) const {
    return {std::max(width >> mip, 1U), std::max(height >> mip, 1U),
            depth > 1 ? std::max(depth >> mip, 1U) : layers};
  }
};

/// Whether RenderDoc's word for a use stands for one that may write.
bool may_write(const Resource::Use& use);

/// One plane of texels.
struct Subimage {
  uint64_t resource = 0;
  uint32_t mip = 0, layer = 0, sample = 0;

  auto operator<=>(const Subimage&) const = default;
};

/// A part of a copy, a blit or a resolve. Its rows are the API's own.
struct TransferRegion {
  struct Side {
    Subimage image;
    /// If the second comes first, it is flipped.
    std::array<std::array<int64_t, 2>, 2> corners{};
  };
  Side to;
  /// Nothing for a buffer.
  std::optional<Side> from;
  uint32_t layers = 1;
};

/// How a capture ends.
struct Ending {
  /// 0 if no image was.
  uint64_t presented = 0;
  /// Its images' first rows are shown at the bottom, as is usual in OpenGL.
  bool is_bottom_up = false;
};

}  // namespace shaderprobe
