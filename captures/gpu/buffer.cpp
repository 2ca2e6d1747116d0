#include "captures/gpu/buffer.h"

#include <cstring>
#include <stdexcept>

namespace shaderprobe::gpu {
namespace {

constexpr VkBufferUsageFlags kUsage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
    VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
    VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
constexpr VkMemoryPropertyFlags kHostMemory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kDeviceMemory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

VkBuffer create_buffer(Device& device, const BufferDescription& description) {
  if (description.size == 0) throw std::runtime_error("a buffer needs a size");
  if (description.addressable && !device.features().vulkan12.bufferDeviceAddress) {
    throw std::runtime_error("the device has no buffer addresses");
  }
  VkBufferUsageFlags usage = kUsage | description.usage;
  if (description.addressable) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return device.make(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = description.size, .usage = usage});
}

void copy(Device& device, const Buffer& from, const Buffer& to, const VkBufferCopy& region) {
  device.submit(
      [&](VkCommandBuffer cmd) { vkCmdCopyBuffer(cmd, from.handle(), to.handle(), 1, &region); });
}

}  // namespace

Buffer::Buffer(Device& device, const BufferDescription& description)
    : device_(&device), size_(description.size), buffer_(create_buffer(device, description)) {
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device.handle(), buffer_, &needs);
  const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory =
      device.allocate(needs, description.device_local ? kDeviceMemory : kHostMemory,
                      description.addressable ? &addressable : nullptr);
  check(vkBindBufferMemory(device.handle(), buffer_, memory, 0), "bind a buffer's memory");
  device.name(VK_OBJECT_TYPE_BUFFER, buffer_, description.name);
  if (description.device_local) {
    device.submit([&](VkCommandBuffer cmd) { vkCmdFillBuffer(cmd, buffer_, 0, VK_WHOLE_SIZE, 0); });
  } else {
    check(vkMapMemory(device.handle(), memory, 0, VK_WHOLE_SIZE, 0, &mapped_), "map a buffer");
    std::memset(mapped_, 0, size_);
  }
}

VkDeviceAddress Buffer::address() const {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffer_};
  return vkGetBufferDeviceAddress(device_->handle(), &info);
}

void Buffer::upload_bytes(std::span<const std::byte> bytes, VkDeviceSize offset) const {
  if (offset + bytes.size() > size_) throw std::runtime_error("the data overruns the buffer");
  if (bytes.empty()) return;
  if (mapped_ != nullptr) {
    std::memcpy(static_cast<std::byte*>(mapped_) + offset, bytes.data(), bytes.size());
    return;
  }
  const Device::Scope scope(*device_);
  const Buffer staging(*device_, {.size = bytes.size()});
  staging.upload_bytes(bytes);
  copy(*device_, staging, *this, {.dstOffset = offset, .size = bytes.size()});
}

void Buffer::read_bytes(std::span<std::byte> bytes) const {
  if (bytes.size() > size_) throw std::runtime_error("the read overruns the buffer");
  if (bytes.empty()) return;
  if (mapped_ != nullptr) {
    std::memcpy(bytes.data(), mapped_, bytes.size());
    return;
  }
  const Device::Scope scope(*device_);
  const Buffer staging(*device_, {.size = bytes.size()});
  copy(*device_, *this, staging, {.size = bytes.size()});
  staging.read_bytes(bytes);
}

void Buffer::bind_vertices(VkCommandBuffer cmd) const {
  const VkDeviceSize offset = 0;
  vkCmdBindVertexBuffers(cmd, 0, 1, &buffer_, &offset);
}

void Buffer::bind_indices(VkCommandBuffer cmd, VkIndexType type) const {
  vkCmdBindIndexBuffer(cmd, buffer_, 0, type);
}

}  // namespace shaderprobe::gpu
