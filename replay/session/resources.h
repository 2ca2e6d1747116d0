#pragma once

#include <cstdint>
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
};

}  // namespace shaderprobe
