#include "capture/layer/features.h"

#include <cstring>
#include <map>

#include "capture/layer/stages.h"

namespace shaderprobe::layer {

ProbeFeatures::ProbeFeatures(const InstanceFunctions& vk, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo& original)
    : vk_(vk),
      physical_(physical),
      info_(original),
      chain_(original.pNext),
      extensions_(original.ppEnabledExtensionNames,
                  original.ppEnabledExtensionNames + original.enabledExtensionCount) {
  uint32_t count = 0;
  vk.EnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  available_.resize(count);
  vk.EnumerateDeviceExtensionProperties(physical, nullptr, &count, available_.data());
  info_.pNext = chain_.first();
  enable_core();
  enable_extended();
  enable_device_scope();
  describe();
  info_.enabledExtensionCount = static_cast<uint32_t>(extensions_.size());
  info_.ppEnabledExtensionNames = extensions_.data();
}

bool ProbeFeatures::has_extension(std::string_view name) const {
  return std::ranges::any_of(available_, [&](auto& known) { return name == known.extensionName; });
}

bool ProbeFeatures::is_enabled(std::string_view extension) const {
  return std::ranges::count(extensions_, extension) != 0;
}

void ProbeFeatures::enable_extension(const char* name) {
  if (has_extension(name) && !is_enabled(name)) extensions_.push_back(name);
}

bool ProbeFeatures::enable(VkBool32 supported, const VkBool32& field) {
  if (supported == VK_TRUE) const_cast<VkBool32&>(field) = VK_TRUE;
  return supported == VK_TRUE;
}

template <class Struct>
const Struct& ProbeFeatures::chained(VkStructureType type) {
  if (const auto* known = find_in_chain<Struct>(info_.pNext, type)) return *known;
  auto added = std::make_shared<Struct>(Struct{type, const_cast<void*>(info_.pNext)});
  info_.pNext = added_.emplace_back(added).get();
  return *added;
}

template <class Struct>
Struct ProbeFeatures::query(VkStructureType type, const char* extension) const {
  Struct supported{type};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &supported};
  if (has_extension(extension)) vk_.GetPhysicalDeviceFeatures2(physical_, &features);
  return supported;
}

void ProbeFeatures::enable_core() {
  VkPhysicalDeviceFeatures2 supported{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  vk_.GetPhysicalDeviceFeatures2(physical_, &supported);
  const auto* in_chain = find_in_chain<VkPhysicalDeviceFeatures2>(info_.pNext, supported.sType);
  if (in_chain == nullptr) {
    if (info_.pEnabledFeatures != nullptr) core_ = *info_.pEnabledFeatures;
    info_.pEnabledFeatures = &core_;
  }
  const VkPhysicalDeviceFeatures& has = supported.features;
  const VkPhysicalDeviceFeatures& wanted = in_chain != nullptr ? in_chain->features : core_;
  Capabilities& caps = report_.caps;
  caps.vertex_stores =
      enable(has.vertexPipelineStoresAndAtomics, wanted.vertexPipelineStoresAndAtomics);
  caps.fragment_stores = enable(has.fragmentStoresAndAtomics, wanted.fragmentStoresAndAtomics);
  limits_.adds_geometry = has.geometryShader == VK_TRUE && wanted.geometryShader == VK_FALSE;
  caps.geometry = enable(has.geometryShader, wanted.geometryShader);
  has_int64_ = enable(has.shaderInt64, wanted.shaderInt64);
  enable(has.sampleRateShading, wanted.sampleRateShading);
}

void ProbeFeatures::enable_extended() {
  using Clocks = VkPhysicalDeviceShaderClockFeaturesKHR;
  using Addresses = VkPhysicalDeviceBufferDeviceAddressFeatures;
  using Atomics = VkPhysicalDeviceShaderAtomicInt64Features;
  using Executables = VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
  Capabilities& caps = report_.caps;
  const auto* all = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);

  const auto clocks = query<Clocks>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
                                    VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
  if (clocks.shaderSubgroupClock == VK_TRUE || clocks.shaderDeviceClock == VK_TRUE) {
    enable_extension(VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
    const auto& wanted = chained<Clocks>(clocks.sType);
    caps.subgroup_clock = enable(clocks.shaderSubgroupClock, wanted.shaderSubgroupClock);
    caps.device_clock = enable(clocks.shaderDeviceClock, wanted.shaderDeviceClock);
  }
  const auto addresses =
      query<Addresses>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                       VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
  if (addresses.bufferDeviceAddress == VK_TRUE &&
      !is_enabled(VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
    enable_extension(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    caps.addresses =
        enable(VK_TRUE, all != nullptr ? all->bufferDeviceAddress
                                       : chained<Addresses>(addresses.sType).bufferDeviceAddress);
  }
  const auto executables = query<Executables>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  if (executables.pipelineExecutableInfo == VK_TRUE) {
    enable_extension(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    caps.statistics =
        enable(VK_TRUE, chained<Executables>(executables.sType).pipelineExecutableInfo);
  }

  const auto atomics =
      query<Atomics>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES,
                     VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME);
  if (atomics.shaderBufferInt64Atomics == VK_TRUE && has_int64_) {
    enable_extension(VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME);
    caps.int64_atomics =
        enable(VK_TRUE, all != nullptr ? all->shaderBufferInt64Atomics
                                       : chained<Atomics>(atomics.sType).shaderBufferInt64Atomics);
  }
}

/// With the Vulkan memory model on, atomics of device scope need a feature of their own, also in
/// shaders that do not use that model.
void ProbeFeatures::enable_device_scope() {
  using Model = VkPhysicalDeviceVulkanMemoryModelFeatures;
  constexpr auto kType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES;
  const auto enable_in = [&](const auto* wanted) {
    if (wanted == nullptr || wanted->vulkanMemoryModel == VK_FALSE) return;
    enable(
        query<Model>(kType, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME).vulkanMemoryModelDeviceScope,
        wanted->vulkanMemoryModelDeviceScope);
  };
  enable_in(find_in_chain<Model>(info_.pNext, kType));
  enable_in(find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));
}

void ProbeFeatures::describe() {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  if (has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) subgroups.pNext = &driver;
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         &subgroups};
  const auto ask = [&](const char* extension, auto& part, VkStructureType type) {
    if (is_enabled(extension)) properties.pNext = &(part = {type, properties.pNext});
  };
  ask(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, limits_.descriptor_buffers,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT);
  ask(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, limits_.rays,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR);
  vk_.GetPhysicalDeviceProperties2(physical_, &properties);
  static_cast<VkPhysicalDeviceLimits&>(limits_) = properties.properties.limits;
  const auto* core = find_in_chain<VkPhysicalDeviceFeatures2>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  limits_.stages = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;
  const bool has_meshes =
      is_enabled(VK_EXT_MESH_SHADER_EXTENSION_NAME) || is_enabled(VK_NV_MESH_SHADER_EXTENSION_NAME);
  if (has_meshes) limits_.stages |= VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
  if (is_enabled(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME)) {
    for (size_t stage = 0; stage < kStageBits.size(); ++stage) {
      if (traces_rays(static_cast<Stage>(stage))) limits_.stages |= kStageBits[stage];
    }
  }
  limits_.has_robust_buffers = (core != nullptr ? core->features : core_).robustBufferAccess != 0;
  report_.name = properties.properties.deviceName;
  report_.driver = driver.driverInfo;
  Capabilities& caps = report_.caps;
  caps.is_cpu = properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  caps.timestamps = limits_.timestampComputeAndGraphics == VK_TRUE;
  const auto* rates = find_in_chain<VkPhysicalDeviceFragmentShadingRateFeaturesKHR>(
      info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR);
  caps.shading_rates = rates != nullptr &&
                       (rates->pipelineFragmentShadingRate | rates->primitiveFragmentShadingRate |
                        rates->attachmentFragmentShadingRate) != 0;
  caps.max_buffer_words = limits_.maxStorageBufferRange / 4;
  caps.fine_derivatives = true;
  const auto stages_with = [&](VkSubgroupFeatureFlags operations) {
    return (subgroups.supportedOperations & operations) != 0 ? stage_mask(subgroups.supportedStages)
                                                             : 0;
  };
  caps.vote_stages = stages_with(VK_SUBGROUP_FEATURE_VOTE_BIT);
  caps.ballot_stages = stages_with(VK_SUBGROUP_FEATURE_BALLOT_BIT);
}

}  // namespace shaderprobe::layer
