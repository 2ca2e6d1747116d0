#include "capture/layer/intercepts.h"
#include "capture/layer/quirks.h"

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
    if (device.is_beneath_renderdoc() && quirks_of(device.describe().caps).reads_stale_views)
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
    if constexpr (std::is_same_v<Handle, VkRenderPass> ||
                  std::is_same_v<Handle, VkDescriptorSetLayout>) {
      const auto callbacks = allocator != nullptr ? std::optional(*allocator) : std::nullopt;
      return device.lifetimes.destroy(object, [=, next = device.vk.*Next] {
        next(handle, object, callbacks ? &*callbacks : nullptr);
      });
    }
  }
  (device.vk.*Next)(handle, object, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL create_query_pool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                                                 const VkAllocationCallbacks* allocator,
                                                 VkQueryPool* pool) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.CreateQueryPool(handle, info, allocator, pool);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  device.occlusion_pools.erase(*pool);
  if (info->queryType == VK_QUERY_TYPE_OCCLUSION) device.occlusion_pools.insert(*pool);
  return result;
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
  if (result != VK_SUCCESS) return result;
  for (VkCommandBuffer commands : std::span(buffers, info->commandBufferCount)) {
    device.secondaries.erase(commands);
    if (info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY) device.secondaries.insert(commands);
    if (device.live) device.live->pools[info->commandPool].insert(commands);
  }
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
      {"vkCreateQueryPool", &create_query_pool},
      {"vkSetDebugUtilsObjectName", &set_name},
      {"vkAllocateCommandBuffers", &allocate_buffers},
      {"vkFreeCommandBuffers", &free_buffers},
      {"vkDestroyCommandPool", &destroy_pool},
      {"vkDestroyPipeline", &destroy<&F::DestroyPipeline, &Device::pipelines, VkPipeline>},
      {"vkDestroyShader", &destroy<&F::DestroyShaderEXT, &Device::pipelines, newer::Shader>},
  };
#undef SHADERPROBE_FOLLOW
  return table;
}

}  // namespace shaderprobe::layer
