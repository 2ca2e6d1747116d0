#pragma once

// The device functions that the layer replaces. Each name of a function has its own entry, so that
// a call goes down under the name that it came by.

#include <vulkan/vk_layer.h>

namespace shaderprobe::breadcrumbs {

// clang-format off
/// Commands that only need a marker on each side, with their kinds.
#define SHADERPROBE_MARKED_COMMANDS(X) \
  X(Draw, Draw) X(DrawIndexed, Draw) X(DrawIndirect, Draw) X(DrawIndexedIndirect, Draw) \
  X(DrawIndirectCount, Draw) X(DrawIndirectCountKHR, Draw) X(DrawIndirectCountAMD, Draw) \
  X(DrawIndexedIndirectCount, Draw) X(DrawIndexedIndirectCountKHR, Draw) \
  X(DrawIndexedIndirectCountAMD, Draw) X(DrawIndirectByteCountEXT, Draw) X(DrawMultiEXT, Draw) \
  X(DrawMultiIndexedEXT, Draw) X(DrawMeshTasksEXT, Draw) X(DrawMeshTasksIndirectEXT, Draw) \
  X(DrawMeshTasksIndirectCountEXT, Draw) X(DrawMeshTasksNV, Draw) X(DrawMeshTasksIndirectNV, Draw) \
  X(DrawMeshTasksIndirectCountNV, Draw) \
  X(Dispatch, Dispatch) X(DispatchBase, Dispatch) X(DispatchBaseKHR, Dispatch) \
  X(DispatchIndirect, Dispatch) \
  X(TraceRaysKHR, TraceRays) X(TraceRaysIndirectKHR, TraceRays) \
  X(TraceRaysIndirect2KHR, TraceRays) X(TraceRaysNV, TraceRays) \
  X(CopyBuffer, Copy) X(CopyBuffer2, Copy) X(CopyBuffer2KHR, Copy) X(CopyImage, Copy) \
  X(CopyImage2, Copy) X(CopyImage2KHR, Copy) X(CopyBufferToImage, Copy) \
  X(CopyBufferToImage2, Copy) X(CopyBufferToImage2KHR, Copy) X(CopyImageToBuffer, Copy) \
  X(CopyImageToBuffer2, Copy) X(CopyImageToBuffer2KHR, Copy) X(BlitImage, Copy) \
  X(BlitImage2, Copy) X(BlitImage2KHR, Copy) X(ResolveImage, Copy) X(ResolveImage2, Copy) \
  X(ResolveImage2KHR, Copy) X(UpdateBuffer, Copy) X(CopyQueryPoolResults, Copy) \
  X(CopyAccelerationStructureKHR, Copy) X(CopyAccelerationStructureToMemoryKHR, Copy) \
  X(CopyMemoryToAccelerationStructureKHR, Copy) X(CopyAccelerationStructureNV, Copy) \
  X(CopyMicromapEXT, Copy) X(CopyMicromapToMemoryEXT, Copy) X(CopyMemoryToMicromapEXT, Copy) \
  X(CopyMemoryIndirectNV, Copy) X(CopyMemoryToImageIndirectNV, Copy) \
  X(FillBuffer, Clear) X(ClearColorImage, Clear) X(ClearDepthStencilImage, Clear) \
  X(ClearAttachments, Clear) X(ResetQueryPool, Clear) \
  X(PipelineBarrier, Barrier) X(PipelineBarrier2, Barrier) X(PipelineBarrier2KHR, Barrier) \
  X(SetEvent, Event) X(SetEvent2, Event) X(SetEvent2KHR, Event) X(ResetEvent, Event) \
  X(ResetEvent2, Event) X(ResetEvent2KHR, Event) X(WaitEvents, Event) X(WaitEvents2, Event) \
  X(WaitEvents2KHR, Event) \
  X(BuildAccelerationStructuresKHR, Other) X(BuildAccelerationStructuresIndirectKHR, Other) \
  X(BuildAccelerationStructureNV, Other) X(BuildMicromapsEXT, Other) \
  X(WriteAccelerationStructuresPropertiesKHR, Other) X(WriteMicromapsPropertiesEXT, Other) \
  X(ExecuteGeneratedCommandsNV, Other) X(PreprocessGeneratedCommandsNV, Other) \
  X(DecompressMemoryNV, Other) X(DecompressMemoryIndirectCountNV, Other) X(CuLaunchKernelNVX, Other)

/// Functions that only need their result looked at, as it may tell of a lost device.
#define SHADERPROBE_OBSERVED_FUNCTIONS(X) \
  X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(DeviceWaitIdle) X(GetEventStatus) \
  X(GetFenceStatus) X(GetQueryPoolResults) X(GetSemaphoreCounterValue) \
  X(GetSemaphoreCounterValueKHR) X(GetSwapchainStatusKHR) X(CreateSwapchainKHR) \
  X(QueueBindSparse) X(QueueWaitIdle) X(WaitForFences) X(WaitForPresentKHR) X(WaitSemaphores) \
  X(WaitSemaphoresKHR)

#define SHADERPROBE_OTHER_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(BeginCommandBuffer) X(CmdBeginDebugUtilsLabelEXT) \
  X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdBeginRenderPass) X(CmdBeginRenderPass2) \
  X(CmdBeginRenderPass2KHR) X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdEndDebugUtilsLabelEXT) \
  X(CmdEndRendering) X(CmdEndRenderingKHR) X(CmdEndRendering2EXT) X(CmdEndRendering2KHR) \
  X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) \
  X(CmdExecuteGeneratedCommandsEXT) X(CmdInsertDebugUtilsLabelEXT) X(CmdNextSubpass) \
  X(CmdNextSubpass2) X(CmdNextSubpass2KHR) X(CreateCommandPool) X(CreateComputePipelines) \
  X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR) X(CreateShaderModule) \
  X(DestroyCommandPool) X(DestroyDevice) X(DestroyPipeline) X(DestroyShaderModule) \
  X(EndCommandBuffer) X(FreeCommandBuffers) X(QueueBeginDebugUtilsLabelEXT) \
  X(QueueEndDebugUtilsLabelEXT) X(QueueInsertDebugUtilsLabelEXT) X(QueuePresentKHR) \
  X(SetDebugUtilsObjectNameEXT)
// clang-format on

// Newer than the oldest headers that we build with. We never read through their untyped pointers.
using PFN_vkCmdBindShadersEXT = void(VKAPI_PTR*)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits*, const void*);
using PFN_vkCmdEndRendering2EXT = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
using PFN_vkCmdEndRendering2KHR = PFN_vkCmdEndRendering2EXT;
using PFN_vkCmdExecuteGeneratedCommandsEXT = void(VKAPI_PTR*)(VkCommandBuffer, VkBool32,
                                                              const void*);

/// The next layer's functions.
struct Next {
#define SHADERPROBE_DECLARE(name) PFN_vk##name name = nullptr;
#define SHADERPROBE_DECLARE_COMMAND(name, kind) SHADERPROBE_DECLARE(Cmd##name)
  SHADERPROBE_MARKED_COMMANDS(SHADERPROBE_DECLARE_COMMAND)
  SHADERPROBE_OBSERVED_FUNCTIONS(SHADERPROBE_DECLARE)
  SHADERPROBE_OTHER_FUNCTIONS(SHADERPROBE_DECLARE)
#undef SHADERPROBE_DECLARE_COMMAND
#undef SHADERPROBE_DECLARE
};

}  // namespace shaderprobe::breadcrumbs
