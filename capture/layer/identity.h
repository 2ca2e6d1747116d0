#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

namespace shaderprobe::layer {

/// Names a device in every process, and tells twin cards and twin drivers apart.
inline std::string device_identity(VkPhysicalDevice device,
                                   PFN_vkGetPhysicalDeviceProperties2 get_properties) {
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  get_properties(device, &properties);
  std::string identity = properties.properties.deviceName;
  for (const auto* uuid : {ids.deviceUUID, ids.driverUUID}) {
    for (uint32_t i = 0; i < VK_UUID_SIZE; ++i) identity += "." + std::to_string(uuid[i]);
  }
  return identity + "." + std::to_string(properties.properties.driverVersion);
}

}  // namespace shaderprobe::layer
