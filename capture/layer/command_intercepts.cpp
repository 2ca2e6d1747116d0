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

/// The same for the queries of any command buffer of RenderDoc's.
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
  (follow_queries(commands, note).*Next)(commands, pool, number, flags, stream...);
}

template <auto Next, class... Stream>
VKAPI_ATTR void VKAPI_CALL end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t number,
                                     Stream... stream) {
  const auto note = [&](const F&, OpenQueries& open) { open.end(commands, pool, number); };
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
  device.begin_recording(commands);
  device.open_queries.begin_buffer(commands);
  return device.vk.BeginCommandBuffer(commands, info);
}

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  follow(commands, [&](Device& device, Recording& recording) {
    recording.bind(point, device.pipelines.find(pipeline));
  }).CmdBindPipeline(commands, point, pipeline);
}

/// Shader objects take the place of the pipeline, and get no probes.
template <class Shader>
VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer commands, uint32_t count,
                                        const VkShaderStageFlagBits* stages,
                                        const Shader* shaders) {
  follow(commands, [&](Device&, Recording& recording) {
    for (const VkShaderStageFlagBits stage : std::span(stages, count)) {
      recording.bind(bind_point_of({.is_dispatch = stage == VK_SHADER_STAGE_COMPUTE_BIT}), nullptr);
    }
  }).CmdBindShadersEXT(commands, count, stages, shaders);
}

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.bind(point, {layout, first, {sets, sets + count}, {offsets, offsets + offset_count}});
  }).CmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
}

VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer commands, VkPipelineBindPoint point,
                                    VkPipelineLayout layout, uint32_t set, uint32_t count,
                                    const VkWriteDescriptorSet* writes) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.bind(point, {.layout = layout, .first = set, .pushed = copy_pushed({writes, count})});
  }).CmdPushDescriptorSetKHR(commands, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL push_by_template(VkCommandBuffer commands,
                                            VkDescriptorUpdateTemplate handle,
                                            VkPipelineLayout layout, uint32_t set,
                                            const void* data) {
  follow(commands, [&](Device& device, Recording& recording) {
    if (const PushTemplates::Template* known = device.push_templates.find(handle))
      recording.bind(known->point,
                     {.layout = layout, .first = set, .pushed = known->copy_pushed(data)});
  }).CmdPushDescriptorSetWithTemplateKHR(commands, handle, layout, set, data);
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
      {"vkCmdPushDescriptorSet", &push_set},
      {"vkCmdPushDescriptorSetWithTemplate", &push_by_template},
      {"vkCmdBindPipeline", &bind_pipeline},
      {"vkCmdBindShaders", PFN_vkCmdBindShadersEXT{&bind_shaders}},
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
  };
  return table;
}

}  // namespace shaderprobe::layer
