// The lives and names of command buffers, shaders and pipelines.

#include "capture/breadcrumbs/layer/device.h"

namespace shaderprobe::breadcrumbs {
namespace {

using layer::find_in_chain;

VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                                           const VkAllocationCallbacks* allocator,
                                           VkCommandPool* pool) {
  Device& device = device_of(handle);
  const VkResult result = device.next.CreateCommandPool(handle, info, allocator, pool);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.pools_mutex);
  device.pools[*pool] = {.pool = *pool,
                         .family = info->queueFamilyIndex,
                         .is_protected = (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0};
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool pool,
                                        const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  forget_cached_command_buffers();
  device.tracker->remove_pool(pool);
  if (const std::lock_guard lock(device.pools_mutex); pool != VK_NULL_HANDLE)
    device.pools.erase(pool);
  device.next.DestroyCommandPool(handle, pool, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle,
                                                const VkCommandBufferAllocateInfo* info,
                                                VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.pools_mutex);
  CommandBuffer buffer = device.pools[info->commandPool];
  buffer.secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  for (VkCommandBuffer allocated : std::span(buffers, info->commandBufferCount)) {
    buffer.handle = allocated;
    device.tracker->add(buffer);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                        const VkCommandBuffer* buffers) {
  Device& device = device_of(handle);
  forget_cached_command_buffers();
  for (VkCommandBuffer buffer : std::span(buffers, count)) device.tracker->remove(buffer);
  device.next.FreeCommandBuffers(handle, pool, count, buffers);
}

Object describe_code(const VkShaderModuleCreateInfo& info, uint64_t handle) {
  // FNV-1a, which anyone can compute for their own files.
  uint64_t hash = 0xCBF29CE484222325;
  for (const uint8_t byte :
       std::span(reinterpret_cast<const uint8_t*>(info.pCode), info.codeSize)) {
    hash = (hash ^ byte) * 0x100000001B3;
  }
  return {.handle = handle, .code_bytes = info.codeSize, .code_hash = hash};
}

VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkShaderModule* module) {
  Device& device = device_of(handle);
  const VkResult result = device.next.CreateShaderModule(handle, info, allocator, module);
  if (result != VK_SUCCESS) return result;
  device.tracker->objects().add(VK_OBJECT_TYPE_SHADER_MODULE,
                                describe_code(*info, number_of(*module)));
  return result;
}

template <auto kNext, Name kName, VkObjectType kType, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Handle object,
                                   const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.tracker->objects().remove(kType, number_of(object));
  (device.next.*kNext)(handle, object, allocator);
}

Stage describe_stage(const Objects& objects, const VkPipelineShaderStageCreateInfo& info) {
  Stage stage{info.stage, info.pName,
              objects.find(VK_OBJECT_TYPE_SHADER_MODULE, number_of(info.module))};
  if (stage.shader) return stage;
  // A stage with no module carries its code and its name in its chain.
  const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const auto* name = find_in_chain<VkDebugUtilsObjectNameInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  Object shader = code != nullptr ? describe_code(*code, 0) : Object{};
  if (name != nullptr && name->pObjectName != nullptr) shader.name = name->pObjectName;
  stage.shader = std::make_shared<Object>(std::move(shader));
  return stage;
}

using Stages = std::span<const VkPipelineShaderStageCreateInfo>;
using Libraries = VkPipelineLibraryCreateInfoKHR;

const Libraries* chained_libraries(const void* chain) {
  return find_in_chain<Libraries>(chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

std::pair<Stages, const Libraries*> parts_of(const VkComputePipelineCreateInfo& info) {
  return {{&info.stage, 1}, nullptr};
}

std::pair<Stages, const Libraries*> parts_of(const VkRayTracingPipelineCreateInfoKHR& info) {
  return {{info.pStages, info.stageCount}, info.pLibraryInfo};
}

std::pair<Stages, const Libraries*> parts_of(const VkGraphicsPipelineCreateInfo& info) {
  constexpr VkGraphicsPipelineLibraryFlagsEXT kShaded =
      VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  const Libraries* libraries = chained_libraries(info.pNext);
  const auto* subset = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  const bool whole = (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 &&
                     (libraries == nullptr || libraries->libraryCount == 0);
  // Otherwise Vulkan ignores the stages, and they may point anywhere.
  const bool shaded = subset != nullptr ? (subset->flags & kShaded) != 0 : whole;
  return {shaded ? Stages(info.pStages, info.stageCount) : Stages(), libraries};
}

template <class Info>
void add_pipelines(Objects& objects, std::span<const Info> infos, const VkPipeline* pipelines) {
  for (size_t i = 0; i < infos.size(); ++i) {
    if (pipelines[i] == VK_NULL_HANDLE) continue;
    Object pipeline{.handle = number_of(pipelines[i])};
    const auto [stages, libraries] = parts_of(infos[i]);
    for (const auto& stage : stages) pipeline.stages.push_back(describe_stage(objects, stage));
    for (uint32_t j = 0; libraries != nullptr && j < libraries->libraryCount; ++j) {
      if (auto part = objects.find(VK_OBJECT_TYPE_PIPELINE, number_of(libraries->pLibraries[j]))) {
        pipeline.stages.insert(pipeline.stages.end(), part->stages.begin(), part->stages.end());
      }
    }
    objects.add(VK_OBJECT_TYPE_PIPELINE, std::move(pipeline));
  }
}

template <auto kNext, Name kName, class Info>
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count, const Info* infos,
                                                const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*kNext)(handle, cache, count, infos, allocator, pipelines);
  add_pipelines<Info>(device.tracker->objects(), {infos, count}, pipelines);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR later,
                                                    VkPipelineCache cache, uint32_t count,
                                                    const VkRayTracingPipelineCreateInfoKHR* infos,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkPipeline* pipelines) {
  Device& device = device_of(handle);
  const VkResult result = device.next.CreateRayTracingPipelinesKHR(handle, later, cache, count,
                                                                   infos, allocator, pipelines);
  // A deferred pipeline has no handle yet, and is known only by the name that it may be given.
  if (result != VK_OPERATION_DEFERRED_KHR) {
    add_pipelines(device.tracker->objects(), std::span(infos, count), pipelines);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle,
                                        const VkDebugUtilsObjectNameInfoEXT* info) {
  constexpr std::array kNamed = {VK_OBJECT_TYPE_COMMAND_BUFFER, VK_OBJECT_TYPE_PIPELINE,
                                 VK_OBJECT_TYPE_QUEUE, VK_OBJECT_TYPE_SHADER_MODULE};
  Device& device = device_of(handle);
  if (std::ranges::count(kNamed, info->objectType) != 0) {
    device.tracker->objects().rename(info->objectType, info->objectHandle, info->pObjectName);
  }
  const auto next = device.next.SetDebugUtilsObjectNameEXT;
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

std::span<const loader::Intercept> object_intercepts() {
  static const auto table = std::to_array<loader::Intercept>({
      {"vkCreateCommandPool", create_pool},
      {"vkDestroyCommandPool", destroy_pool},
      {"vkAllocateCommandBuffers", allocate_buffers},
      {"vkFreeCommandBuffers", free_buffers},
      {"vkCreateShaderModule", create_module},
      {"vkCreateRayTracingPipelinesKHR", create_ray_pipelines},
      {"vkSetDebugUtilsObjectNameEXT", set_name},
      SHADERPROBE_INTERCEPT(CreateComputePipelines, create_pipelines),
      SHADERPROBE_INTERCEPT(CreateGraphicsPipelines, create_pipelines),
      SHADERPROBE_INTERCEPT(DestroyPipeline, destroy, VK_OBJECT_TYPE_PIPELINE),
      SHADERPROBE_INTERCEPT(DestroyShaderModule, destroy, VK_OBJECT_TYPE_SHADER_MODULE),
  });
  return table;
}

}  // namespace shaderprobe::breadcrumbs
