#pragma once

#include <mutex>

#include "capture/breadcrumbs/gpu.h"

namespace shaderprobe::breadcrumbs {

/// Two counters that the device writes, in host memory that stays mapped.
class Slot {
 public:
  enum Counter : uint32_t { kBegun, kEnded };

  Slot() = default;
  Slot(const Gpu& gpu, VkBuffer buffer, VkDeviceSize offset, uint32_t* words);

  explicit operator bool() const { return words_ != nullptr; }

  uint32_t read(Counter counter) const;
  /// Vulkan leaves the contents of a lost device's memory undefined. This tells whether a word that
  /// only the host writes is still there.
  bool intact() const;
  /// From the host, while no command buffer that writes the slot is pending.
  void clear() const;

  /// kBegun is written when the device gets here, and kEnded when all earlier work has finished.
  /// Without buffer markers, only outside a render pass.
  void mark(VkCommandBuffer commands, Counter counter, uint32_t value) const;
  /// These two come after all earlier work and before all later work. Only outside a render pass.
  void mark_in_order(VkCommandBuffer commands, Counter counter, uint32_t value) const;
  void clear_in_order(VkCommandBuffer commands) const;

 private:
  void write(VkCommandBuffer commands, Counter first, uint32_t count, const uint32_t* values) const;

  const Gpu* gpu_ = nullptr;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceSize offset_ = 0;
  uint32_t* words_ = nullptr;
};

/// Hands out slots from blocks that last as long as it does. Their owners reuse them.
class MarkerMemory {
 public:
  explicit MarkerMemory(const Gpu& gpu) : gpu_(gpu) {}

  /// An empty slot if the device has no memory for it.
  Slot allocate();

 private:
  struct Block {
    layer::Owned<VkDeviceMemory> memory;
    layer::Owned<VkBuffer> buffer;
    uint32_t* words = nullptr;
    uint32_t used = 0;
  };

  Block create_block() const;

  const Gpu& gpu_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
};

}  // namespace shaderprobe::breadcrumbs
