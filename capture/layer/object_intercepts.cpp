#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

template <auto Next, auto Tracker, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice handle, const Info* info,
                                      const VkAllocationCallbacks* allocator, Handle* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*Next)(handle, info, allocator, object);
  const std::lock_guard lock(device.mutex);
  if (result == VK_SUCCESS) (device.*Tracker).add(*object, *info);
  return result;
}

template <auto Next, auto Tracker, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Handle object,
                                   const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  {
    const std::lock_guard lock(device.mutex);
    (device.*Tracker).remove(object);
  }
  (device.vk.*Next)(handle, object, allocator);
}

template <auto Next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count, const Info* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*Next)(handle, cache, count, infos, allocator, pipelines);
  const std::lock_guard lock(device.mutex);
  for (uint32_t i = 0; i < count; ++i) {
    if (result < 0 || pipelines[i] == VK_NULL_HANDLE) continue;
    device.pipelines.add(pipelines[i], infos[i]);
    if (const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(
            infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
      device.targets.note_views(rendering->viewMask);
    }
  }
  return result;
}

}  // namespace

std::span<const loader::Intercept> object_intercepts() {
  using F = DeviceFunctions;
#define SHADERPROBE_FOLLOW(Name, tracker)                                                          \
  {"vkCreate" #Name, &create<&F::Create##Name, &Device::tracker, Vk##Name##CreateInfo, Vk##Name>}, \
  {                                                                                                \
    "vkDestroy" #Name, &destroy<&F::Destroy##Name, &Device::tracker, Vk##Name>                     \
  }
  static const std::vector<loader::Intercept> table = {
      SHADERPROBE_FOLLOW(Image, targets),
      SHADERPROBE_FOLLOW(ImageView, targets),
      SHADERPROBE_FOLLOW(Framebuffer, targets),
      SHADERPROBE_FOLLOW(RenderPass, targets),
      SHADERPROBE_FOLLOW(ShaderModule, pipelines),
      SHADERPROBE_FOLLOW(DescriptorSetLayout, pipelines),
      SHADERPROBE_FOLLOW(PipelineLayout, pipelines),
      {"vkCreateRenderPass2",
       &create<&F::CreateRenderPass2, &Device::targets, VkRenderPassCreateInfo2, VkRenderPass>},
      {"vkCreateGraphicsPipelines",
       &create_pipelines<&F::CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo>},
      {"vkCreateComputePipelines",
       &create_pipelines<&F::CreateComputePipelines, VkComputePipelineCreateInfo>},
      {"vkDestroyPipeline", &destroy<&F::DestroyPipeline, &Device::pipelines, VkPipeline>},
  };
#undef SHADERPROBE_FOLLOW
  return table;
}

}  // namespace shaderprobe::layer
