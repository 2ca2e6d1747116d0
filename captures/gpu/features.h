#pragma once

#include <volk.h>

#include <vector>

namespace shaderprobe::gpu {

/// What a device has enabled.
struct Features {
  VkPhysicalDeviceFeatures core{};
  VkPhysicalDeviceVulkan11Features vulkan11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features vulkan12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  // RenderDoc reports Vulkan 1.2 for a device that cannot replay buffer addresses, so the features
  // of 1.3 are asked for one by one, as their extensions.
  VkPhysicalDeviceDynamicRenderingFeatures rendering{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES};
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES};
  VkPhysicalDeviceShaderTerminateInvocationFeatures terminate{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES};
  VkPhysicalDeviceMaintenance4Features maintenance4{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES};
  std::vector<const char*> extensions;
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
  VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR};
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR};
};

/// Fills `features` with those that we want and `device` has. Returns them as a chain for
/// VkDeviceCreateInfo that points into `features` and ends in `tail`.
void* choose_features(VkPhysicalDevice device, Features& features, void* tail);
/// Likewise. They throw if the device lacks them.
void* add_mesh_shaders(VkPhysicalDevice device, Features& features, void* tail);
void* add_ray_tracing(VkPhysicalDevice device, Features& features, void* tail);

}  // namespace shaderprobe::gpu
