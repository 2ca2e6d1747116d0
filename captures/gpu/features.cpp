#include "captures/gpu/features.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace shaderprobe::gpu {
namespace {

using Core = VkPhysicalDeviceFeatures;
constexpr std::array kCoreWanted{
    &Core::geometryShader,
    &Core::tessellationShader,
    &Core::vertexPipelineStoresAndAtomics,
    &Core::fragmentStoresAndAtomics,
    &Core::shaderFloat64,
    &Core::shaderInt16,
    &Core::shaderInt64,
    &Core::multiDrawIndirect,
    &Core::drawIndirectFirstInstance,
    &Core::sampleRateShading,
    &Core::independentBlend,
    &Core::fillModeNonSolid,
    &Core::largePoints,
    &Core::shaderClipDistance,
    &Core::shaderCullDistance,
    &Core::shaderStorageImageExtendedFormats,
    &Core::shaderStorageImageWriteWithoutFormat,
    &Core::shaderUniformBufferArrayDynamicIndexing,
    &Core::shaderSampledImageArrayDynamicIndexing,
    &Core::shaderStorageBufferArrayDynamicIndexing,
    &Core::shaderStorageImageArrayDynamicIndexing,
};

using Vulkan11 = VkPhysicalDeviceVulkan11Features;
constexpr std::array kVulkan11Wanted{
    &Vulkan11::storageBuffer16BitAccess,
    &Vulkan11::uniformAndStorageBuffer16BitAccess,
    &Vulkan11::storagePushConstant16,
    &Vulkan11::storageInputOutput16,
    &Vulkan11::multiview,
    &Vulkan11::multiviewGeometryShader,
    &Vulkan11::multiviewTessellationShader,
    &Vulkan11::shaderDrawParameters,
};

using Vulkan12 = VkPhysicalDeviceVulkan12Features;
constexpr std::array kVulkan12Wanted{
    &Vulkan12::drawIndirectCount,
    &Vulkan12::storageBuffer8BitAccess,
    &Vulkan12::uniformAndStorageBuffer8BitAccess,
    &Vulkan12::storagePushConstant8,
    &Vulkan12::shaderFloat16,
    &Vulkan12::shaderInt8,
    &Vulkan12::descriptorIndexing,
    &Vulkan12::shaderUniformBufferArrayNonUniformIndexing,
    &Vulkan12::shaderSampledImageArrayNonUniformIndexing,
    &Vulkan12::shaderStorageBufferArrayNonUniformIndexing,
    &Vulkan12::shaderStorageImageArrayNonUniformIndexing,
    &Vulkan12::runtimeDescriptorArray,
    &Vulkan12::scalarBlockLayout,
    &Vulkan12::shaderSubgroupExtendedTypes,
    &Vulkan12::bufferDeviceAddress,
};

template <typename Struct, size_t kCount>
void copy_wanted(const Struct& offered, const std::array<VkBool32 Struct::*, kCount>& wanted,
                 Struct& chosen) {
  for (const auto member : wanted) chosen.*member = offered.*member;
}

template <typename Struct>
void query(VkPhysicalDevice device, Struct& features) {
  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
  vkGetPhysicalDeviceFeatures2(device, &head);
}

bool has_extension(VkPhysicalDevice device, std::string_view name) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, all.data());
  return std::any_of(all.begin(), all.end(),
                     [&](const auto& one) { return name == one.extensionName; });
}

void require(VkPhysicalDevice device, Features& features, const char* extension) {
  if (!has_extension(device, extension))
    throw std::runtime_error(std::string("the Vulkan device lacks ") + extension);
  features.extensions.push_back(extension);
}

}  // namespace

void* add_mesh_shaders(VkPhysicalDevice device, Features& features, void* tail) {
  require(device, features, VK_EXT_MESH_SHADER_EXTENSION_NAME);
  features.mesh.taskShader = features.mesh.meshShader = VK_TRUE;
  features.mesh.pNext = tail;
  return &features.mesh;
}

void* add_ray_tracing(VkPhysicalDevice device, Features& features, void* tail) {
  require(device, features, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
  require(device, features, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME);
  require(device, features, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME);
  features.structures.accelerationStructure = features.rays.rayTracingPipeline = VK_TRUE;
  features.structures.pNext = tail;
  features.rays.pNext = &features.structures;
  return &features.rays;
}

void* choose_features(VkPhysicalDevice device, Features& features, void* tail) {
  Features offered;
  vkGetPhysicalDeviceFeatures(device, &offered.core);
  copy_wanted(offered.core, kCoreWanted, features.core);
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  if (properties.apiVersion < VK_API_VERSION_1_2) return tail;

  query(device, offered.vulkan11);
  query(device, offered.vulkan12);
  copy_wanted(offered.vulkan11, kVulkan11Wanted, features.vulkan11);
  copy_wanted(offered.vulkan12, kVulkan12Wanted, features.vulkan12);

  const auto enable = [&](const char* extension) {
    const bool present = has_extension(device, extension);
    if (present) features.extensions.push_back(extension);
    return present;
  };
  const auto add = [&](auto& promoted, const char* extension) {
    if (!enable(extension) && properties.apiVersion < VK_API_VERSION_1_3) return;
    query(device, promoted);
    promoted.pNext = tail;
    tail = &promoted;
  };
  add(features.rendering, VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME);
  add(features.demote, VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME);
  add(features.terminate, VK_KHR_SHADER_TERMINATE_INVOCATION_EXTENSION_NAME);
  add(features.maintenance4, VK_KHR_MAINTENANCE_4_EXTENSION_NAME);
  enable(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
  features.vulkan12.pNext = tail;
  features.vulkan11.pNext = &features.vulkan12;
  return &features.vulkan11;
}

}  // namespace shaderprobe::gpu
