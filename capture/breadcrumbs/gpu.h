#pragma once

#include <string>
#include <vector>

#include "capture/layer/dispatch.h"

namespace shaderprobe::breadcrumbs {

/// A layer must load these while the instance is being created. Asked later, the loader gives the
/// last layer the functions of the first, which may expect handles that it has wrapped.
struct InstanceFunctions {
  InstanceFunctions() = default;
  InstanceFunctions(PFN_vkGetInstanceProcAddr get, VkInstance instance);

  PFN_vkEnumerateDeviceExtensionProperties list_extensions = nullptr;
  PFN_vkGetPhysicalDeviceProperties get_properties = nullptr;
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory = nullptr;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties list_families = nullptr;
};

/// A device, as the layer or an engine hands it over.
struct DeviceAccess {
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  InstanceFunctions instance;
  PFN_vkGetDeviceProcAddr get_device_function = nullptr;
  /// Null if the instance may not call it.
  PFN_vkGetPhysicalDeviceProperties2 get_properties2 = nullptr;
  /// Null above the loader, which then sets up our command buffers itself.
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
  /// Whether to use these extensions, which must then be enabled.
  bool buffer_markers = false;
  /// On NVIDIA a marker that waits for a draw's end costs 0.3 microseconds, and the one before it
  /// nothing. So draws may share the former.
  uint32_t draws_per_end_marker = 1;
  bool device_fault = false;
  bool coherent_memory = false;
  /// Only for the report.
  std::vector<std::string> extensions;
};

// clang-format off
#define SHADERPROBE_BREADCRUMB_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
  X(CmdExecuteCommands) X(CmdPipelineBarrier) X(CmdUpdateBuffer) X(CmdWriteBufferMarkerAMD) \
  X(CreateBuffer) X(CreateCommandPool) X(CreateFence) X(DestroyBuffer) X(DestroyCommandPool) \
  X(DestroyFence) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) \
  X(GetDeviceFaultInfoEXT) X(GetFenceStatus) X(MapMemory) X(QueueSubmit) X(QueueSubmit2) \
  X(QueueSubmit2KHR) X(ResetCommandPool) X(ResetFences) X(WaitForFences)
// clang-format on

/// The device's functions and fixed properties.
struct Gpu : DeviceAccess {
  explicit Gpu(DeviceAccess access);

  /// Whether command buffers of this queue family can hold markers.
  bool can_mark(uint32_t family) const;

#define SHADERPROBE_DECLARE(name) PFN_vk##name name = nullptr;
  SHADERPROBE_BREADCRUMB_FUNCTIONS(SHADERPROBE_DECLARE)
#undef SHADERPROBE_DECLARE

  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> families;
  /// Empty if the device does not say.
  std::string driver;
};

std::vector<std::string> available_extensions(const DeviceAccess& access);

/// What VK_EXT_device_fault says of a lost device.
struct Fault {
  std::string description;
  std::vector<VkDeviceFaultAddressInfoEXT> addresses;
  std::vector<VkDeviceFaultVendorInfoEXT> vendor;
};

/// False if the driver has nothing to say. The device must be lost.
bool query_fault(const Gpu& gpu, Fault& fault);

}  // namespace shaderprobe::breadcrumbs
