#pragma once

#include <vulkan/vk_layer.h>

#include <vector>

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// Those of an extension are zeros unless the program has enabled it.
struct DeviceLimits : VkPhysicalDeviceLimits {
  VkPhysicalDeviceDescriptorBufferPropertiesEXT descriptor_buffers;
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays;
  /// Those that the program can use.
  VkShaderStageFlags stages;
  bool has_robust_buffers;
  /// It is the layer, and not the program, that has enabled geometry shaders.
  bool adds_geometry;
};

/// What the layer's own work needs to know about the device.
struct DeviceContext {
  DeviceFunctions vk;
  DeviceReport report;
  DeviceLimits limits;
  VkPhysicalDeviceMemoryProperties memory;
  /// The queue families in use. The first can run compute work.
  std::vector<uint32_t> families;
  PFN_vkSetDeviceLoaderData set_loader_data;
};

inline VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

enum class Placement : uint8_t {
  Device,
  Host,    ///< Mapped, and fast for the host to read.
  Upload,  ///< Mapped, and if possible fast for the device to read.
};

/// A buffer of the layer's own, in memory of its own.
struct GpuBuffer {
  GpuBuffer() = default;
  /// Throws std::runtime_error.
  GpuBuffer(const DeviceContext& device, VkDeviceSize bytes, VkBufferUsageFlags usage,
            Placement placement);

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  VkDeviceSize size = 0;
  void* mapped = nullptr;
  /// 0 unless its usage asks for one.
  VkDeviceAddress address = 0;
};

}  // namespace shaderprobe::layer
