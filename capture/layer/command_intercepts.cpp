#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

using F = DeviceFunctions;

/// Lets `note` see the command buffer's recording, if it is followed, and returns the next layer.
template <class Note>
const DeviceFunctions& follow(VkCommandBuffer commands, Note note) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  if (Recording* recording = device.recording(commands)) note(device, *recording);
  return device.vk;
}

VKAPI_ATTR VkResult VKAPI_CALL begin(VkCommandBuffer commands,
                                     const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  device.begin_recording(commands);
  return device.vk.BeginCommandBuffer(commands, info);
}

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  follow(commands, [&](Device& device, Recording& recording) {
    recording.bind(point, device.pipelines.find(pipeline));
  }).CmdBindPipeline(commands, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.bind(point, {layout, first, {sets, sets + count}, {offsets, offsets + offset_count}});
  }).CmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
}

template <auto Next, bool DepthState::*Field>
VKAPI_ATTR void VKAPI_CALL set_depth(VkCommandBuffer commands, VkBool32 value) {
  const auto note = [&](Device&, Recording& recording) {
    recording.depth.*Field = value == VK_TRUE;
  };
  (follow(commands, note).*Next)(commands, value);
}

template <auto Next, class Info, class... Rest>
VKAPI_ATTR void VKAPI_CALL begin_pass(VkCommandBuffer commands, const Info* info, Rest... rest) {
  const auto note = [&](Device& device, Recording& recording) {
    recording.begin_pass(device.targets.of(*info));
  };
  (follow(commands, note).*Next)(commands, info, rest...);
}

template <auto Next, class... Rest>
VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer commands, Rest... rest) {
  const auto note = [](Device&, Recording& recording) { recording.next_subpass(); };
  (follow(commands, note).*Next)(commands, rest...);
}

VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer commands, uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  follow(commands, [&](Device& device, Recording& recording) {
    for (VkCommandBuffer secondary : std::span(secondaries, count)) {
      if (const Recording* inner = device.recording(secondary)) recording.execute(*inner);
    }
  }).CmdExecuteCommands(commands, count, secondaries);
}

VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer commands,
                                       const VkDebugUtilsLabelEXT* label) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.begin_label(label->pLabelName != nullptr ? label->pLabelName : "");
  }).CmdBeginDebugUtilsLabelEXT(commands, label);
}

VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer commands) {
  follow(commands, [](Device&, Recording& recording) {
    recording.end_label();
  }).CmdEndDebugUtilsLabelEXT(commands);
}

/// Records a command that cannot be split.
template <auto Next, class... Arguments>
void record(VkCommandBuffer commands, const Command& command, Arguments... arguments) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  device.record(commands, command,
                [&](uint32_t, uint32_t) { (device.vk.*Next)(commands, arguments...); });
}

template <auto Next, class... Rest>
VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer commands, uint32_t count, uint32_t instances,
                                Rest... rest) {
  record<Next>(commands, {.counts = {count, instances, 1}}, count, instances, rest...);
}

template <auto Next>
VKAPI_ATTR void VKAPI_CALL draw_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                         VkDeviceSize offset, uint32_t draws, uint32_t stride) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  device.record(commands, {.indirect = true, .draws = draws}, [&](uint32_t first, uint32_t count) {
    (device.vk.*Next)(commands, buffer, offset + VkDeviceSize{first} * stride, count, stride);
  });
}

template <auto Next, bool IsDispatch, class... Arguments>
VKAPI_ATTR void VKAPI_CALL counted_by_gpu(VkCommandBuffer commands, Arguments... arguments) {
  record<Next>(commands, {.is_dispatch = IsDispatch, .indirect = true}, arguments...);
}

VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  record<&F::CmdDispatch>(commands, {.is_dispatch = true, .counts = {x, y, z}}, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL dispatch_base(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y,
                                         uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
  record<&F::CmdDispatchBase>(commands, {.is_dispatch = true, .counts = {x, y, z}}, base_x, base_y,
                              base_z, x, y, z);
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                      VkFence fence) {
  Device& device = device_of(queue);
  const std::lock_guard lock(device.mutex);
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    for (uint32_t i = 0; i < batch.commandBufferCount; ++i)
      device.submitted(batch.pCommandBuffers[i]);
  }
  return device.vk.QueueSubmit(queue, count, batches, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* batches,
                                       VkFence fence) {
  Device& device = device_of(queue);
  const std::lock_guard lock(device.mutex);
  for (const VkSubmitInfo2& batch : std::span(batches, count)) {
    for (uint32_t i = 0; i < batch.commandBufferInfoCount; ++i) {
      device.submitted(batch.pCommandBufferInfos[i].commandBuffer);
    }
  }
  return device.vk.QueueSubmit2(queue, count, batches, fence);
}

VKAPI_ATTR void VKAPI_CALL queue_label(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Device& device = device_of(queue);
  const std::lock_guard lock(device.mutex);
  device.see_label(label->pLabelName != nullptr ? label->pLabelName : "");
  device.vk.QueueInsertDebugUtilsLabelEXT(queue, label);
}

}  // namespace

std::span<const loader::Intercept> command_intercepts() {
  static const std::vector<loader::Intercept> table = {
      {"vkBeginCommandBuffer", &begin},
      {"vkCmdBindPipeline", &bind_pipeline},
      {"vkCmdBindDescriptorSets", &bind_sets},
      {"vkCmdSetDepthTestEnable", &set_depth<&F::CmdSetDepthTestEnable, &DepthState::test>},
      {"vkCmdSetDepthWriteEnable", &set_depth<&F::CmdSetDepthWriteEnable, &DepthState::write>},
      {"vkCmdSetStencilTestEnable", &set_depth<&F::CmdSetStencilTestEnable, &DepthState::stencil>},
      {"vkCmdBeginRenderPass", PFN_vkCmdBeginRenderPass{&begin_pass<&F::CmdBeginRenderPass>}},
      {"vkCmdBeginRenderPass2", PFN_vkCmdBeginRenderPass2{&begin_pass<&F::CmdBeginRenderPass2>}},
      {"vkCmdBeginRendering", PFN_vkCmdBeginRendering{&begin_pass<&F::CmdBeginRendering>}},
      {"vkCmdNextSubpass", PFN_vkCmdNextSubpass{&next_subpass<&F::CmdNextSubpass>}},
      {"vkCmdNextSubpass2", PFN_vkCmdNextSubpass2{&next_subpass<&F::CmdNextSubpass2>}},
      {"vkCmdExecuteCommands", &execute},
      {"vkCmdBeginDebugUtilsLabel", &begin_label},
      {"vkCmdEndDebugUtilsLabel", &end_label},
      {"vkCmdDraw", PFN_vkCmdDraw{&draw<&F::CmdDraw>}},
      {"vkCmdDrawIndexed", PFN_vkCmdDrawIndexed{&draw<&F::CmdDrawIndexed>}},
      {"vkCmdDrawIndirect", &draw_indirect<&F::CmdDrawIndirect>},
      {"vkCmdDrawIndexedIndirect", &draw_indirect<&F::CmdDrawIndexedIndirect>},
      {"vkCmdDrawIndirectCount",
       PFN_vkCmdDrawIndirectCount{&counted_by_gpu<&F::CmdDrawIndirectCount, false>}},
      {"vkCmdDrawIndexedIndirectCount",
       PFN_vkCmdDrawIndexedIndirectCount{&counted_by_gpu<&F::CmdDrawIndexedIndirectCount, false>}},
      {"vkCmdDrawIndirectByteCount",
       PFN_vkCmdDrawIndirectByteCountEXT{&counted_by_gpu<&F::CmdDrawIndirectByteCountEXT, false>}},
      {"vkCmdDispatch", &dispatch},
      {"vkCmdDispatchBase", &dispatch_base},
      {"vkCmdDispatchIndirect",
       PFN_vkCmdDispatchIndirect{&counted_by_gpu<&F::CmdDispatchIndirect, true>}},
      {"vkQueueSubmit", &submit},
      {"vkQueueSubmit2", &submit2},
      {"vkQueueInsertDebugUtilsLabel", &queue_label},
  };
  return table;
}

}  // namespace shaderprobe::layer
