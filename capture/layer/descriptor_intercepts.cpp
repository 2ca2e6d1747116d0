// The commands that give shaders their descriptors. Binding a set of ours may disturb those, so
// each call is kept to be made again.

#include <algorithm>

#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

using SetBinding = Recording::SetBinding;

template <class T>
std::vector<T> list_of(const T* first, uint32_t count) {
  return {first, first + count};
}

SetBinding bound_sets(const DeviceFunctions& vk, VkCommandBuffer commands,
                      VkPipelineBindPoint point, const newer::BindDescriptorSetsInfo& info) {
  return {info.layout, info.firstSet, info.count,
          [&vk, commands, point, info, sets = list_of(info.pDescriptorSets, info.count),
           offsets = list_of(info.pDynamicOffsets, info.dynamicOffsetCount)] {
            vk.CmdBindDescriptorSets(commands, point, info.layout, info.firstSet, info.count,
                                     sets.data(), info.dynamicOffsetCount, offsets.data());
          }};
}

SetBinding pushed_set(const DeviceFunctions&, VkCommandBuffer, VkPipelineBindPoint,
                      const newer::PushDescriptorSetInfo& info) {
  return {.layout = info.layout,
          .first = info.firstSet,
          .pushed = copy_pushed({info.pDescriptorWrites, info.count})};
}

SetBinding buffer_offsets(const DeviceFunctions& vk, VkCommandBuffer commands,
                          VkPipelineBindPoint point,
                          const newer::SetDescriptorBufferOffsetsInfo& info) {
  return {.layout = info.layout,
          .first = info.firstSet,
          .count = info.count,
          .repeat =
              [&vk, commands, point, info, indices = list_of(info.pBufferIndices, info.count),
               offsets = list_of(info.pOffsets, info.count)] {
                vk.CmdSetDescriptorBufferOffsetsEXT(commands, point, info.layout, info.firstSet,
                                                    info.count, indices.data(), offsets.data());
              },
          .points_into_buffers = true};
}

SetBinding embedded_samplers(const DeviceFunctions& vk, VkCommandBuffer commands,
                             VkPipelineBindPoint point, const newer::SetCommandInfo& info) {
  return {info.layout, info.firstSet, 1,
          [&vk, commands, point, layout = info.layout, set = info.firstSet] {
            vk.CmdBindDescriptorBufferEmbeddedSamplersEXT(commands, point, layout, set);
          }};
}

template <auto Describe, class Info>
const DeviceFunctions& note_binding(VkCommandBuffer commands,
                                    const std::vector<VkPipelineBindPoint>& points,
                                    const Info& info) {
  return follow(commands, [&](Device& device, Recording& recording) {
    for (const VkPipelineBindPoint point : points)
      recording.bind(point, Describe(device.vk, commands, point, info));
  });
}

/// A command of VK_KHR_maintenance6, which names stages in place of one bind point.
template <auto Next, auto Describe, class Info>
VKAPI_ATTR void VKAPI_CALL bind_by_struct(VkCommandBuffer commands, const Info* info) {
  (note_binding<Describe>(commands, bind_points_of(info->stageFlags), *info).*Next)(commands, info);
}

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  const newer::BindDescriptorSetsInfo info{
      {.layout = layout, .firstSet = first, .count = count}, sets, offset_count, offsets};
  note_binding<bound_sets>(commands, {point}, info)
      .CmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
}

VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer commands, VkPipelineBindPoint point,
                                    VkPipelineLayout layout, uint32_t set, uint32_t count,
                                    const VkWriteDescriptorSet* writes) {
  const newer::PushDescriptorSetInfo info{{.layout = layout, .firstSet = set, .count = count},
                                          writes};
  note_binding<pushed_set>(commands, {point}, info)
      .CmdPushDescriptorSet(commands, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL set_offsets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                       VkPipelineLayout layout, uint32_t first, uint32_t count,
                                       const uint32_t* indices, const VkDeviceSize* offsets) {
  const newer::SetDescriptorBufferOffsetsInfo info{
      {.layout = layout, .firstSet = first, .count = count}, indices, offsets};
  note_binding<buffer_offsets>(commands, {point}, info)
      .CmdSetDescriptorBufferOffsetsEXT(commands, point, layout, first, count, indices, offsets);
}

VKAPI_ATTR void VKAPI_CALL bind_samplers(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipelineLayout layout, uint32_t set) {
  note_binding<embedded_samplers>(commands, {point},
                                  newer::SetCommandInfo{.layout = layout, .firstSet = set})
      .CmdBindDescriptorBufferEmbeddedSamplersEXT(commands, point, layout, set);
}

const DeviceFunctions& note_template(VkCommandBuffer commands, VkDescriptorUpdateTemplate handle,
                                     VkPipelineLayout layout, uint32_t set, const void* data) {
  return follow(commands, [&](Device& device, Recording& recording) {
    if (const PushTemplates::Template* known = device.push_templates.find(handle))
      recording.bind(known->point,
                     {.layout = layout, .first = set, .pushed = known->copy_pushed(data)});
  });
}

VKAPI_ATTR void VKAPI_CALL push_by_template(VkCommandBuffer commands,
                                            VkDescriptorUpdateTemplate handle,
                                            VkPipelineLayout layout, uint32_t set,
                                            const void* data) {
  note_template(commands, handle, layout, set, data)
      .CmdPushDescriptorSetWithTemplate(commands, handle, layout, set, data);
}

VKAPI_ATTR void VKAPI_CALL push_by_template2(VkCommandBuffer commands,
                                             const newer::PushDescriptorSetWithTemplateInfo* info) {
  note_template(commands, info->descriptorUpdateTemplate, info->layout, info->set, info->pData)
      .CmdPushDescriptorSetWithTemplate2(commands, info);
}

bool has_room_for_ours(const DeviceLimits& limits,
                       const std::vector<VkDescriptorBufferBindingInfoEXT>& buffers) {
  // Their usage may be given elsewhere, so all but those of samplers alone are counted.
  const auto with_resources = std::ranges::count_if(buffers, [](const auto& buffer) {
    return buffer.pNext != nullptr ||
           (buffer.usage & VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT) != 0;
  });
  return buffers.size() < limits.descriptor_buffers.maxDescriptorBufferBindings &&
         with_resources < limits.descriptor_buffers.maxResourceDescriptorBufferBindings;
}

/// Binding descriptor buffers voids all offsets, so ours cannot be added later.
VKAPI_ATTR void VKAPI_CALL bind_descriptor_buffers(VkCommandBuffer commands, uint32_t count,
                                                   const VkDescriptorBufferBindingInfoEXT* given) {
  std::vector<VkDescriptorBufferBindingInfoEXT> buffers = list_of(given, count);
  const DeviceFunctions& vk = follow(commands, [&](Device& device, Recording& recording) {
    recording.bind_descriptor_buffers();
    recording.own_descriptor_buffer.reset();
    if (!device.live || !has_room_for_ours(device.context().limits, buffers)) return;
    device.live->attempt([&] {
      buffers.push_back(device.slot_descriptors().binding());
      recording.own_descriptor_buffer = count;
    });
  });
  vk.CmdBindDescriptorBuffersEXT(commands, static_cast<uint32_t>(buffers.size()), buffers.data());
}

VKAPI_ATTR void VKAPI_CALL push_data(VkCommandBuffer commands, const newer::PushDataInfo* info) {
  follow(commands, [&](Device&, Recording& recording) {
    recording.use_heaps();
    recording.push_data_end = std::max(recording.push_data_end, info->offset + info->size);
  }).CmdPushDataEXT(commands, info);
}

}  // namespace

std::span<const loader::Intercept> descriptor_intercepts() {
  using Vk = DeviceFunctions;
  static const std::vector<loader::Intercept> table = {
      {"vkCmdBindDescriptorSets", &bind_sets},
      {"vkCmdBindDescriptorSets2",
       &bind_by_struct<&Vk::CmdBindDescriptorSets2, bound_sets, newer::BindDescriptorSetsInfo>},
      {"vkCmdPushDescriptorSet", &push_set},
      {"vkCmdPushDescriptorSet2",
       &bind_by_struct<&Vk::CmdPushDescriptorSet2, pushed_set, newer::PushDescriptorSetInfo>},
      {"vkCmdPushDescriptorSetWithTemplate", &push_by_template},
      {"vkCmdPushDescriptorSetWithTemplate2", &push_by_template2},
      {"vkCmdBindDescriptorBuffers", &bind_descriptor_buffers},
      {"vkCmdSetDescriptorBufferOffsets", &set_offsets},
      {"vkCmdSetDescriptorBufferOffsets2",
       &bind_by_struct<&Vk::CmdSetDescriptorBufferOffsets2EXT, buffer_offsets,
                       newer::SetDescriptorBufferOffsetsInfo>},
      {"vkCmdBindDescriptorBufferEmbeddedSamplers", &bind_samplers},
      {"vkCmdBindDescriptorBufferEmbeddedSamplers2",
       &bind_by_struct<&Vk::CmdBindDescriptorBufferEmbeddedSamplers2EXT, embedded_samplers,
                       newer::SetCommandInfo>},
      {"vkCmdPushData", &push_data},
  };
  return table;
}

}  // namespace shaderprobe::layer
