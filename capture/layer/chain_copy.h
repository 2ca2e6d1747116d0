#pragma once

#include <array>
#include <cstddef>
#include <deque>

namespace shaderprobe::layer {

/// A shallow copy of a pNext chain that may hold any struct, known to us or not. The program's own
/// structs may be constants, or be read by another thread, so only a copy can be changed.
class ChainCopy {
 public:
  explicit ChainCopy(const void* chain);
  ChainCopy(const ChainCopy&) = delete;

  const void* first() const { return first_; }

 private:
  /// Far more than any struct that Vulkan takes as input.
  static constexpr size_t kLargestStruct = 2048;
  struct alignas(std::max_align_t) Struct {
    std::array<std::byte, kLargestStruct> bytes;
  };

  std::deque<Struct> structs_;
  const void* first_;
};

}  // namespace shaderprobe::layer
