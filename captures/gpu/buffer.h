#pragma once

#include <span>

#include "captures/gpu/device.h"

namespace shaderprobe::gpu {

struct BufferDescription {
  /// In bytes. Buffer::holding sets it if it is 0.
  VkDeviceSize size = 0;
  bool device_local = false;
  /// Needs the bufferDeviceAddress feature.
  bool addressable = false;
  std::string name;
  /// Beside the usual ones.
  VkBufferUsageFlags usage = 0;
};

/// Starts as zeros. Serves as uniform, storage, vertex, index or indirect buffer.
class Buffer {
 public:
  Buffer(Device& device, const BufferDescription& description);

  template <typename T>
  static Buffer holding(Device& device, const std::vector<T>& values,
                        BufferDescription description = {}) {
    if (description.size == 0) description.size = values.size() * sizeof(T);
    Buffer buffer(device, description);
    buffer.upload(values);
    return buffer;
  }

  VkBuffer handle() const { return buffer_; }
  VkDeviceSize size() const { return size_; }
  VkDeviceAddress address() const;

  template <typename T>
  void upload(const std::vector<T>& values, VkDeviceSize offset = 0) const {
    upload_bytes(std::as_bytes(std::span(values)), offset);
  }

  template <typename T>
  std::vector<T> read() const {
    std::vector<T> values(size_ / sizeof(T));
    read_bytes(std::as_writable_bytes(std::span(values)));
    return values;
  }

  void upload_bytes(std::span<const std::byte> bytes, VkDeviceSize offset = 0) const;
  void read_bytes(std::span<std::byte> bytes) const;

  void bind_vertices(VkCommandBuffer cmd) const;
  void bind_indices(VkCommandBuffer cmd, VkIndexType type = VK_INDEX_TYPE_UINT32) const;

 private:
  Device* device_;
  VkDeviceSize size_;
  VkBuffer buffer_;
  /// Null for a device-local buffer.
  void* mapped_ = nullptr;
};

}  // namespace shaderprobe::gpu
