// A layer that has any driver play a GPU with VK_KHR_pipeline_executable_properties. A pipeline
// that asks for statistics has two executables, whose registers are 10 and 20.

#include <algorithm>
#include <cstring>
#include <set>
#include <vector>

#include "tests/support/mock_layer.h"

namespace shaderprobe::mock {
namespace {

constexpr std::string_view kExtension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
std::set<VkPipeline> with_statistics;

void set_feature(void* chain, VkBool32 value) {
  for (auto* item = static_cast<VkBaseOutStructure*>(chain); item != nullptr; item = item->pNext) {
    if (item->sType ==
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)
      reinterpret_cast<VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR*>(item)
          ->pipelineExecutableInfo = value;
  }
}

VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice physical,
                                          VkPhysicalDeviceProperties2* properties) {
  next_of_instance<PFN_vkGetPhysicalDeviceProperties2>("vkGetPhysicalDeviceProperties2")(
      physical, properties);
  properties->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

VKAPI_ATTR void VKAPI_CALL get_features(VkPhysicalDevice physical,
                                        VkPhysicalDeviceFeatures2* features) {
  next_of_instance<PFN_vkGetPhysicalDeviceFeatures2>("vkGetPhysicalDeviceFeatures2")(physical,
                                                                                     features);
  set_feature(features->pNext, VK_TRUE);
}

VKAPI_ATTR VkResult VKAPI_CALL list_extensions(VkPhysicalDevice physical, const char* layer,
                                               uint32_t* count, VkExtensionProperties* extensions) {
  const uint32_t capacity = *count;
  const VkResult result = next_of_instance<PFN_vkEnumerateDeviceExtensionProperties>(
      "vkEnumerateDeviceExtensionProperties")(physical, layer, count, extensions);
  if (extensions != nullptr && *count == capacity) return result;
  if (extensions != nullptr)
    kExtension.copy((extensions[*count] = {}).extensionName, kExtension.size());
  ++*count;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count,
                                                const VkGraphicsPipelineCreateInfo* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  const VkResult result = next<PFN_vkCreateGraphicsPipelines>("vkCreateGraphicsPipelines")(
      handle, cache, count, infos, allocator, pipelines);
  if ((infos->flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR) != 0)
    with_statistics.insert(*pipelines);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL list_executables(VkDevice, const VkPipelineInfoKHR*, uint32_t* count,
                                                VkPipelineExecutablePropertiesKHR* executables) {
  *count = 2;
  if (executables == nullptr) return VK_SUCCESS;
  executables[0].stages = VK_SHADER_STAGE_VERTEX_BIT;
  executables[1].stages = VK_SHADER_STAGE_FRAGMENT_BIT;
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL list_statistics(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                               uint32_t* count,
                                               VkPipelineExecutableStatisticKHR* statistics) {
  if (!with_statistics.contains(info->pipeline)) return VK_ERROR_UNKNOWN;
  *count = 1;
  if (statistics == nullptr) return VK_SUCCESS;
  std::strcpy(statistics->name, "Register Count");
  statistics->format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
  statistics->value.u64 = uint64_t{10} * (info->executableIndex + 1);
  return VK_SUCCESS;
}

}  // namespace

std::span<const loader::Intercept> intercepts() {
  static const std::array<loader::Intercept, 6> table{
      {{"vkGetPhysicalDeviceProperties2", get_properties},
       {"vkGetPhysicalDeviceFeatures2", get_features},
       {"vkEnumerateDeviceExtensionProperties", list_extensions},
       {"vkCreateGraphicsPipelines", create_pipelines},
       {"vkGetPipelineExecutablePropertiesKHR", list_executables},
       {"vkGetPipelineExecutableStatisticsKHR", list_statistics}}};
  return table;
}

VkDeviceCreateInfo adjusted(const VkDeviceCreateInfo& info) {
  static std::vector<const char*> extensions;
  extensions.assign(info.ppEnabledExtensionNames,
                    info.ppEnabledExtensionNames + info.enabledExtensionCount);
  std::erase(extensions, kExtension);
  set_feature(const_cast<void*>(info.pNext), VK_FALSE);
  VkDeviceCreateInfo own = info;
  own.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  own.ppEnabledExtensionNames = extensions.data();
  return own;
}

}  // namespace shaderprobe::mock

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe;
  return loader::negotiate(interface, mock::instance_function, mock::device_function);
}
