#pragma once

#include <vulkan/vk_layer.h>

#include <stdexcept>
#include <string>
#include <utility>
#include "capture/layer/newer_vulkan.h"

namespace shaderprobe::layer {

// clang-format off
#define SHADERPROBE_INSTANCE_FUNCTIONS(X) \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties) \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties)

#define SHADERPROBE_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(CmdBeginDebugUtilsLabelEXT) X(CmdBeginQuery) X(CmdBeginRenderPass) \
  X(CmdBeginRenderPass2) X(CmdBeginRendering) X(CmdBindDescriptorSets) X(CmdBindPipeline) \
  X(CmdBindShadersEXT) X(CmdCopyBuffer) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) \
  X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndexedIndirect) X(CmdDrawIndexedIndirectCount) \
  X(CmdDrawIndirect) X(CmdDrawIndirectByteCountEXT) X(CmdDrawIndirectCount) \
  X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectCountEXT) X(CmdDrawMeshTasksIndirectEXT) \
  X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdEndQuery) \
  X(CmdExecuteCommands) X(CmdFillBuffer) X(CmdNextSubpass) X(CmdNextSubpass2) \
  X(CmdSetDepthCompareOp) \
  X(CmdPipelineBarrier) X(CmdResetQueryPool) X(CmdSetDepthTestEnable) X(CmdSetDepthWriteEnable) \
  X(CmdSetStencilTestEnable) X(CmdTraceRaysIndirect2KHR) X(CmdTraceRaysIndirectKHR) \
  X(CmdTraceRaysKHR) X(CmdUpdateBuffer) X(CmdWriteTimestamp) X(CreateBuffer) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
  X(CreateDescriptorSetLayout) X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
  X(CreateImage) X(CreateImageView) X(CreatePipelineLayout) X(CreateQueryPool) \
  X(CreateRayTracingPipelinesKHR) X(CreateRenderPass) X(CreateRenderPass2) X(CreateShaderModule) \
  X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
  X(DestroyDevice) X(DestroyFence) X(DestroyFramebuffer) X(DestroyImage) X(DestroyImageView) \
  X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroyRenderPass) \
  X(DestroyShaderModule) X(DeviceWaitIdle) X(EndCommandBuffer) X(FreeCommandBuffers) \
  X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) X(GetDeviceQueue) \
  X(GetDeviceQueue2) X(GetQueryPoolResults) X(MapMemory) X(QueueInsertDebugUtilsLabelEXT) \
  X(QueuePresentKHR) X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) \
  X(SetDebugUtilsObjectNameEXT) X(UpdateDescriptorSets) X(WaitForFences) \
  X(CmdBeginQueryIndexedEXT) X(CmdEndQueryIndexedEXT) X(CmdEndRenderPass) X(CmdEndRenderPass2) \
  X(CmdEndRendering) X(CmdPushDescriptorSet) X(CmdPushDescriptorSetWithTemplate) \
  X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) \
  X(CmdBindDescriptorBufferEmbeddedSamplers2EXT) X(CmdBindDescriptorBufferEmbeddedSamplersEXT) \
  X(CmdBindDescriptorBuffersEXT) X(CmdBindDescriptorSets2) X(CmdExecuteGeneratedCommandsEXT) \
  X(CmdPushDataEXT) X(CmdPushDescriptorSet2) X(CmdPushDescriptorSetWithTemplate2) \
  X(CmdSetAlphaToCoverageEnableEXT) X(CmdSetDescriptorBufferOffsets2EXT) \
  X(CmdSetDescriptorBufferOffsetsEXT) X(CmdSetRasterizationSamplesEXT) \
  X(CmdSetRayTracingPipelineStackSizeKHR) X(CreatePipelineBinariesKHR) X(CreateShadersEXT) \
  X(DestroyShaderEXT) X(GetDescriptorEXT) X(GetDescriptorSetLayoutBindingOffsetEXT) \
  X(GetDescriptorSetLayoutSizeEXT) X(GetPipelineKeyKHR) X(GetRayTracingShaderGroupHandlesKHR) \
  X(GetPipelineExecutablePropertiesKHR) X(GetPipelineExecutableStatisticsKHR)
// clang-format on

#define SHADERPROBE_DECLARE(name) PFN_vk##name name = nullptr;

struct InstanceFunctions {
  InstanceFunctions(VkInstance instance, PFN_vkGetInstanceProcAddr get);

  VkInstance handle;
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
  SHADERPROBE_INSTANCE_FUNCTIONS(SHADERPROBE_DECLARE)
};

/// The next layer's functions. One that is core in a later Vulkan is loaded under either name.
struct DeviceFunctions {
  DeviceFunctions(VkDevice device, PFN_vkGetDeviceProcAddr get);

  VkDevice handle;
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
  SHADERPROBE_DEVICE_FUNCTIONS(SHADERPROBE_DECLARE)
};

#undef SHADERPROBE_DECLARE

/// The Vulkan name of a member of DeviceFunctions.
template <auto Function>
inline constexpr const char* kFunctionName = nullptr;
#define SHADERPROBE_NAME(name) \
  template <>                  \
  inline constexpr const char* kFunctionName<&DeviceFunctions::name> = "vk" #name;
SHADERPROBE_DEVICE_FUNCTIONS(SHADERPROBE_NAME)
#undef SHADERPROBE_NAME

/// Throws std::runtime_error, with a message that reads on from "cannot", unless it is a success.
void check(VkResult result, const char* action);

/// A Vulkan object of the layer's own.
template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  template <class Info, class Create>
  Owned(VkDevice device, Create create, Destroy destroy, const Info& info, const char* action)
      : device_(device), destroy_(destroy) {
    check(create(device, &info, nullptr, &handle_), action);
  }
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  const Handle& get() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

/// A struct's type, which may be newer than the headers.
inline int32_t type_of(const void* item) {
  return *static_cast<const int32_t*>(item);
}

/// The struct of that type in a chain, or null.
template <class Struct>
const Struct* find_in_chain(const void* chain, int32_t type) {
  const auto* item = static_cast<const VkBaseInStructure*>(chain);
  while (item != nullptr && type_of(item) != type) item = item->pNext;
  return reinterpret_cast<const Struct*>(item);
}

}  // namespace shaderprobe::layer
