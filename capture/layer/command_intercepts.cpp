#include <algorithm>
#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

using F = DeviceFunctions;

/// Like follow(), for the queries of any command buffer of RenderDoc's.
template <class Note>
const DeviceFunctions& follow_queries(VkCommandBuffer commands, const Note& note) {
  Device& device = device_of(commands);
  if (!device.is_beneath_renderdoc()) return device.vk;
  const std::lock_guard lock(device.mutex);
  note(device.vk, device.open_queries);
  return device.vk;
}

VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer commands) {
  return follow_queries(commands,
                        [&](const F& vk, OpenQueries& open) { open.end_buffer(vk, commands); })
      .EndCommandBuffer(commands);
}

template <auto Next, class... Stream>
VKAPI_ATTR void VKAPI_CALL begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t number,
                                       VkQueryControlFlags flags, Stream... stream) {
  const auto note = [&](const F&, OpenQueries& open) {
    open.begin(commands, {pool, number, stream...});
  };
  follow(commands, [&](Device& device, Recording& recording) {
    recording.counts_samples |= device.occlusion_pools.contains(pool);
  });
  (follow_queries(commands, note).*Next)(commands, pool, number, flags, stream...);
}

template <auto Next, class... Stream>
VKAPI_ATTR void VKAPI_CALL end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t number,
                                     Stream... stream) {
  const auto note = [&](const F&, OpenQueries& open) { open.end(commands, pool, number); };
  follow(commands, [&](Device& device, Recording& recording) {
    if (device.occlusion_pools.contains(pool)) recording.counts_samples = false;
  });
  (follow_queries(commands, note).*Next)(commands, pool, number, stream...);
}

template <auto Next, class... Rest>
VKAPI_ATTR void VKAPI_CALL end_pass(VkCommandBuffer commands, Rest... rest) {
  const auto note = [&](const F& vk, OpenQueries& open) { open.end_pass(vk, commands); };
  (follow_queries(commands, note).*Next)(commands, rest...);
}

VKAPI_ATTR VkResult VKAPI_CALL begin(VkCommandBuffer commands,
                                     const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  device.begin_recording(commands, *info);
  device.open_queries.begin_buffer(commands);
  return device.vk.BeginCommandBuffer(commands, info);
}

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  follow(commands, [&](Device& device, Recording& recording) {
    recording.bind(point, device.pipelines.find(pipeline));
  }).CmdBindPipeline(commands, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer commands, uint32_t count,
                                        const VkShaderStageFlagBits* stages,
                                        const newer::Shader* shaders) {
  follow(commands, [&](Device& device, Recording& recording) {
    for (uint32_t i = 0; i < count; ++i)
      recording.bind(stages[i], shaders != nullptr ? device.pipelines.find(shaders[i]) : nullptr);
  }).CmdBindShadersEXT(commands, count, stages, shaders);
  // With the feature on, a draw needs to have been told that it has no geometry shader.
  const Device& device = device_of(commands);
  constexpr VkShaderStageFlagBits kGeometry = VK_SHADER_STAGE_GEOMETRY_BIT;
  if (device.context().limits.adds_geometry &&
      std::count(stages, stages + count, VK_SHADER_STAGE_VERTEX_BIT) != 0) {
    device.vk.CmdBindShadersEXT(commands, 1, &kGeometry, nullptr);
  }
}

template <auto Next, auto Field, class Value = VkBool32>
VKAPI_ATTR void VKAPI_CALL set_state(VkCommandBuffer commands, Value value) {
  const auto note = [&](Device&, Recording& recording) { recording.state.*Field = value; };
  (follow(commands, note).*Next)(commands, value);
}

VKAPI_ATTR void VKAPI_CALL set_stack_size(VkCommandBuffer commands, uint32_t size) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.ray_stack_size = size;
  }).CmdSetRayTracingPipelineStackSizeKHR(commands, size);
}

template <auto Next, class Info, class... Rest>
VKAPI_ATTR void VKAPI_CALL begin_pass(VkCommandBuffer commands, const Info* info, Rest... rest) {
  const auto note = [&](Device& device, Recording& recording) {
    recording.begin_pass(device.targets.of(*info));
  };
  follow_queries(commands, [&](const F&, OpenQueries& open) { open.begin_pass(commands); });
  (follow(commands, note).*Next)(commands, info, rest...);
}

template <auto Next, class... Rest>
VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer commands, Rest... rest) {
  const auto note = [](Device&, Recording& recording) { recording.next_subpass(); };
  follow_queries(commands, [&](const F& vk, OpenQueries& open) {
    open.end_pass(vk, commands);
    open.begin_pass(commands);
  });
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
  follow(commands, [&](Device& device, Recording& recording) {
    const char* name = label->pLabelName != nullptr ? label->pLabelName : "";
    if (device.live) recording.items.push_back({Item::Kind::BeginLabel, name});
    recording.begin_label(name);
  }).CmdBeginDebugUtilsLabelEXT(commands, label);
}

VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer commands) {
  follow(commands, [](Device& device, Recording& recording) {
    if (device.live) recording.items.push_back({Item::Kind::EndLabel});
    recording.end_label();
  }).CmdEndDebugUtilsLabelEXT(commands);
}

}  // namespace

std::span<const loader::Intercept> command_intercepts() {
  static const std::vector<loader::Intercept> table = {
      {"vkBeginCommandBuffer", &begin},
      {"vkEndCommandBuffer", &end_buffer},
      {"vkCmdBeginQuery", PFN_vkCmdBeginQuery{&begin_query<&F::CmdBeginQuery>}},
      {"vkCmdBeginQueryIndexed",
       PFN_vkCmdBeginQueryIndexedEXT{&begin_query<&F::CmdBeginQueryIndexedEXT>}},
      {"vkCmdEndQuery", PFN_vkCmdEndQuery{&end_query<&F::CmdEndQuery>}},
      {"vkCmdEndQueryIndexed", PFN_vkCmdEndQueryIndexedEXT{&end_query<&F::CmdEndQueryIndexedEXT>}},
      {"vkCmdEndRenderPass", PFN_vkCmdEndRenderPass{&end_pass<&F::CmdEndRenderPass>}},
      {"vkCmdEndRenderPass2", PFN_vkCmdEndRenderPass2{&end_pass<&F::CmdEndRenderPass2>}},
      {"vkCmdEndRendering", PFN_vkCmdEndRendering{&end_pass<&F::CmdEndRendering>}},
      {"vkCmdBindPipeline", &bind_pipeline},
      {"vkCmdBindShaders", &bind_shaders},
      {"vkCmdSetDepthTestEnable", &set_state<&F::CmdSetDepthTestEnable, &DrawState::depth_test>},
      {"vkCmdSetDepthCompareOp",
       &set_state<&F::CmdSetDepthCompareOp, &DrawState::depth_compare, VkCompareOp>},
      {"vkCmdSetDepthWriteEnable", &set_state<&F::CmdSetDepthWriteEnable, &DrawState::depth_write>},
      {"vkCmdSetStencilTestEnable",
       &set_state<&F::CmdSetStencilTestEnable, &DrawState::stencil_test>},
      {"vkCmdSetAlphaToCoverageEnable",
       &set_state<&F::CmdSetAlphaToCoverageEnableEXT, &DrawState::alpha_to_coverage>},
      {"vkCmdSetRasterizationSamples",
       &set_state<&F::CmdSetRasterizationSamplesEXT, &DrawState::samples, VkSampleCountFlagBits>},
      {"vkCmdSetRayTracingPipelineStackSize", &set_stack_size},
      {"vkCmdBeginRenderPass", PFN_vkCmdBeginRenderPass{&begin_pass<&F::CmdBeginRenderPass>}},
      {"vkCmdBeginRenderPass2", PFN_vkCmdBeginRenderPass2{&begin_pass<&F::CmdBeginRenderPass2>}},
      {"vkCmdBeginRendering", PFN_vkCmdBeginRendering{&begin_pass<&F::CmdBeginRendering>}},
      {"vkCmdNextSubpass", PFN_vkCmdNextSubpass{&next_subpass<&F::CmdNextSubpass>}},
      {"vkCmdNextSubpass2", PFN_vkCmdNextSubpass2{&next_subpass<&F::CmdNextSubpass2>}},
      {"vkCmdExecuteCommands", &execute},
      {"vkCmdBeginDebugUtilsLabel", &begin_label},
      {"vkCmdEndDebugUtilsLabel", &end_label},
  };
  return table;
}

}  // namespace shaderprobe::layer
