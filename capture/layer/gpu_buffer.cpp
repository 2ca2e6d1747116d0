#include "capture/layer/gpu_buffer.h"

#include <stdexcept>

namespace shaderprobe::layer {
namespace {

uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                     Placement placement) {
  const VkMemoryPropertyFlags needed =
      placement == Placement::Device
          ? 0
          : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkMemoryPropertyFlags liked = placement == Placement::Host
                                          ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  for (const VkMemoryPropertyFlags flags : {needed | liked, needed}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const bool fits = (memory.memoryTypes[type].propertyFlags & flags) == flags;
      if (fits && (allowed >> type & 1) != 0) return type;
    }
  }
  throw std::runtime_error("the device has no memory type for the probes' buffers");
}

}  // namespace

GpuBuffer::GpuBuffer(const DeviceContext& device, VkDeviceSize bytes, VkBufferUsageFlags usage,
                     Placement placement)
    : size(bytes) {
  const DeviceFunctions& vk = device.vk;
  const bool addressed = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = usage,
      .sharingMode =
          device.families.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<uint32_t>(device.families.size()),
      .pQueueFamilyIndices = device.families.data()};
  buffer = {vk.handle, vk.CreateBuffer, vk.DestroyBuffer, info, "create the probes' buffer"};

  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(vk.handle, buffer.get(), &needs);
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, addressed ? &flags : nullptr, needs.size,
      memory_type(device.memory, needs.memoryTypeBits, placement)};
  memory = {vk.handle, vk.AllocateMemory, vk.FreeMemory, allocation, "allocate the probes' buffer"};
  check(vk.BindBufferMemory(vk.handle, buffer.get(), memory.get(), 0), "bind the probes' buffer");
  if (placement != Placement::Device) {
    check(vk.MapMemory(vk.handle, memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
          "map the probes' buffer");
  }
  if (addressed) {
    const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer.get()};
    address = vk.GetBufferDeviceAddress(vk.handle, &which);
  }
}

}  // namespace shaderprobe::layer
