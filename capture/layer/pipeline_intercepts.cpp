// The creation of pipelines and shader objects. The program's own are never changed: we only keep
// what it takes to make variants of them.

#include <algorithm>

#include "capture/layer/intercepts.h"
#include "capture/layer/pulse.h"

namespace shaderprobe::layer {
namespace {

void keep(Device& device, VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info) {
  const Surface target = device.targets.of(info);
  device.targets.note_views(target.view_mask);
  device.pipelines.add(pipeline, info, target, device.targets.has_color(info));
}

template <class Handle, class Info>
void keep(Device& device, Handle handle, const Info& info) {
  device.pipelines.add(handle, info);
}

/// Some may have been created though others have failed.
template <class Handle, class Info>
void keep_all(Device& device, std::span<const Info> infos, const Handle* handles) {
  ++pulse().beats;
  if (device.missed_live_run) return;
  const std::lock_guard lock(device.mutex);
  for (size_t i = 0; i < infos.size(); ++i) {
    if (handles[i] != nullptr) keep(device, handles[i], infos[i]);
  }
}

bool is_identifier(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* given = find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return given != nullptr && given->identifierSize != 0;
}

template <class Info>
bool has_identifier(const Info& info) {
  // An identifier comes only with this flag.
  if ((flags_of(info) & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) == 0)
    return false;
  if constexpr (std::is_same_v<Info, VkComputePipelineCreateInfo>) {
    return is_identifier(info.stage);
  } else {
    return std::any_of(info.pStages, info.pStages + info.stageCount, is_identifier);
  }
}

/// A module's identifier has no SPIR-V to probe. A driver may always answer that it lacks the
/// pipeline, and the program then gives the module.
template <class Info, class Create>
VkResult create_and_keep(Device& device, std::span<const Info> infos, VkPipeline* pipelines,
                         const Create& create) {
  std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  if (!device.live || std::ranges::none_of(infos, has_identifier<Info>)) {
    const VkResult result = create(infos, pipelines);
    keep_all(device, infos, pipelines);
    return result;
  }
  VkResult worst = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    Info info = infos[i];
    if ((flags_of(info) & VK_PIPELINE_CREATE_DERIVATIVE_BIT) != 0 && info.basePipelineIndex >= 0)
      info.basePipelineHandle = pipelines[std::exchange(info.basePipelineIndex, -1)];
    const VkResult result = has_identifier(info)
                                ? VK_PIPELINE_COMPILE_REQUIRED
                                : create_and_keep<Info>(device, {&info, 1}, &pipelines[i], create);
    if (result == VK_SUCCESS) continue;
    if (worst >= 0) worst = result;
    if ((flags_of(info) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return worst;
}

template <auto Next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count, const Info* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  Device& device = device_of(handle);
  return create_and_keep<Info>(
      device, {infos, count}, pipelines, [&](std::span<const Info> some, VkPipeline* made) {
        return (device.vk.*Next)(handle, cache, some.size(), some.data(), allocator, made);
      });
}

/// Nothing is deferred, as the handles would come when we are not looking.
VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice handle,
                                                    VkDeferredOperationKHR deferred,
                                                    VkPipelineCache cache, uint32_t count,
                                                    const VkRayTracingPipelineCreateInfoKHR* infos,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkPipeline* pipelines) {
  using Info = VkRayTracingPipelineCreateInfoKHR;
  Device& device = device_of(handle);
  const VkResult result = create_and_keep<Info>(
      device, {infos, count}, pipelines, [&](std::span<const Info> some, VkPipeline* made) {
        return device.vk.CreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, some.size(),
                                                      some.data(), allocator, made);
      });
  return result == VK_SUCCESS && deferred != VK_NULL_HANDLE ? VK_OPERATION_NOT_DEFERRED_KHR
                                                            : result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                              const newer::ShaderCreateInfo* infos,
                                              const VkAllocationCallbacks* allocator,
                                              newer::Shader* shaders) {
  Device& device = device_of(handle);
  std::fill_n(shaders, count, nullptr);
  const VkResult result = device.vk.CreateShadersEXT(handle, count, infos, allocator, shaders);
  keep_all(device, std::span(infos, count), shaders);
  return result;
}

// A pipeline binary has no SPIR-V either. With other keys, as after an update of the driver, the
// program finds its stored binaries out of date.
VKAPI_ATTR VkResult VKAPI_CALL get_pipeline_key(VkDevice handle, const void* pipeline,
                                                newer::PipelineBinaryKey* key) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.GetPipelineKeyKHR(handle, pipeline, key);
  // The process's id keeps one live run from finding the binaries of another.
  for (uint32_t i = 0; device.live && result == VK_SUCCESS && i < std::min(key->keySize, 4U); ++i)
    key->key[i] ^= static_cast<uint8_t>(device.live->process() >> (8 * i));
  return result;
}

VKAPI_ATTR int32_t VKAPI_CALL create_binaries(VkDevice handle,
                                              const newer::PipelineBinaryCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              void* binaries) {
  Device& device = device_of(handle);
  // That asks for binaries from the driver's own cache, which may always lack them.
  if (device.live && info->pPipelineCreateInfo != nullptr) return newer::kPipelineBinaryMissing;
  return device.vk.CreatePipelineBinariesKHR(handle, info, allocator, binaries);
}

}  // namespace

std::span<const loader::Intercept> pipeline_intercepts() {
  static const std::vector<loader::Intercept> table = {
      {"vkCreateGraphicsPipelines",
       &create_pipelines<&DeviceFunctions::CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo>},
      {"vkCreateComputePipelines",
       &create_pipelines<&DeviceFunctions::CreateComputePipelines, VkComputePipelineCreateInfo>},
      {"vkCreateRayTracingPipelines", &create_ray_pipelines},
      {"vkCreateShaders", &create_shaders},
      {"vkGetPipelineKey", &get_pipeline_key},
      {"vkCreatePipelineBinaries", &create_binaries},
  };
  return table;
}

}  // namespace shaderprobe::layer
