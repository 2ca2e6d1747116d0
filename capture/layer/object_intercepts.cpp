#include "capture/layer/intercepts.h"
#include "capture/layer/live_pipelines.h"

namespace shaderprobe::layer {
namespace {

template <auto Next, auto Tracker, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice handle, const Info* info,
                                      const VkAllocationCallbacks* allocator, Handle* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*Next)(handle, info, allocator, object);
  const std::lock_guard lock(device.mutex);
  if (result != VK_SUCCESS) return result;
  (device.*Tracker).add(*object, *info);
  if constexpr (std::is_same_v<Handle, VkImage> || std::is_same_v<Handle, VkImageView>) {
    if (device.is_beneath_renderdoc() && device.describe().can.is_cpu)
      device.stale_views.add(*object, *info);
  }
  return result;
}

template <auto Next, auto Tracker, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Handle object,
                                   const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  {
    const std::lock_guard lock(device.mutex);
    (device.*Tracker).remove(object);
    if constexpr (std::is_same_v<Handle, VkImage>) device.stale_views.remove(device.vk, object);
    if constexpr (std::is_same_v<Handle, VkImageView>) {
      if (device.stale_views.keeps(object)) return;
    }
  }
  (device.vk.*Next)(handle, object, allocator);
}

template <auto Next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count, const Info* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  Device& device = device_of(handle);
  if (device.live) {
    return create_probed_pipelines(device, std::span(infos, count), pipelines,
                                   PipelineMaker<Info>([&](const Info& info, VkPipeline* pipeline) {
                                     return (device.vk.*Next)(handle, cache, 1, &info, allocator,
                                                              pipeline);
                                   }));
  }
  const VkResult result = (device.vk.*Next)(handle, cache, count, infos, allocator, pipelines);
  // Only RenderDoc's create infos can be copied whole: in a program's, ignored pointers may dangle.
  if (device.missed_live_run) return result;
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

VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice handle,
                                                    VkDeferredOperationKHR deferred,
                                                    VkPipelineCache cache, uint32_t count,
                                                    const VkRayTracingPipelineCreateInfoKHR* infos,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkPipeline* pipelines) {
  using Info = VkRayTracingPipelineCreateInfoKHR;
  Device& device = device_of(handle);
  const auto next = device.vk.CreateRayTracingPipelinesKHR;
  if (!device.live) return next(handle, deferred, cache, count, infos, allocator, pipelines);
  const VkResult result = create_probed_pipelines(
      device, std::span(infos, count), pipelines,
      PipelineMaker<Info>([&](const Info& info, VkPipeline* pipeline) {
        return next(handle, VK_NULL_HANDLE, cache, 1, &info, allocator, pipeline);
      }));
  return result == VK_SUCCESS && deferred != VK_NULL_HANDLE ? VK_OPERATION_NOT_DEFERRED_KHR
                                                            : result;
}

VKAPI_ATTR void VKAPI_CALL update_sets(VkDevice handle, uint32_t count,
                                       const VkWriteDescriptorSet* writes, uint32_t copy_count,
                                       const VkCopyDescriptorSet* copies) {
  Device& device = device_of(handle);
  device.vk.UpdateDescriptorSets(handle, count, writes, copy_count, copies);
  if (!device.is_beneath_renderdoc()) return;
  const std::lock_guard lock(device.mutex);
  device.stale_views.write(device.vk, {writes, count});
}

VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle,
                                        const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = device_of(handle);
  if (info->objectType == VK_OBJECT_TYPE_IMAGE) {
    const std::lock_guard lock(device.mutex);
    device.targets.set_name(info->objectHandle, info->pObjectName);
  }
  return device.vk.SetDebugUtilsObjectNameEXT(handle, info);
}

// In a live run, a command buffer holds slots until it is begun again or freed.

VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle,
                                                const VkCommandBufferAllocateInfo* info,
                                                VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.AllocateCommandBuffers(handle, info, buffers);
  const std::lock_guard lock(device.mutex);
  if (result == VK_SUCCESS && device.live)
    device.live->pools[info->commandPool].insert(buffers, buffers + info->commandBufferCount);
  return result;
}

VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                        const VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  if (device.live) {
    const std::lock_guard lock(device.mutex);
    for (VkCommandBuffer commands : std::span(buffers, count)) {
      device.forget(commands);
      device.live->pools[pool].erase(commands);
    }
  }
  device.vk.FreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool pool,
                                        const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (device.live) {
    const std::lock_guard lock(device.mutex);
    for (VkCommandBuffer commands : device.live->pools[pool]) device.forget(commands);
    device.live->pools.erase(pool);
  }
  device.vk.DestroyCommandPool(handle, pool, allocator);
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
      SHADERPROBE_FOLLOW(DescriptorUpdateTemplate, push_templates),
      {"vkUpdateDescriptorSets", &update_sets},
      {"vkCreateRenderPass2",
       &create<&F::CreateRenderPass2, &Device::targets, VkRenderPassCreateInfo2, VkRenderPass>},
      {"vkCreateGraphicsPipelines",
       &create_pipelines<&F::CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo>},
      {"vkCreateComputePipelines",
       &create_pipelines<&F::CreateComputePipelines, VkComputePipelineCreateInfo>},
      {"vkCreateRayTracingPipelines", &create_ray_pipelines},
      {"vkSetDebugUtilsObjectName", &set_name},
      {"vkAllocateCommandBuffers", &allocate_buffers},
      {"vkFreeCommandBuffers", &free_buffers},
      {"vkDestroyCommandPool", &destroy_pool},
      {"vkDestroyPipeline", &destroy<&F::DestroyPipeline, &Device::pipelines, VkPipeline>},
  };
#undef SHADERPROBE_FOLLOW
  return table;
}

}  // namespace shaderprobe::layer
