#include "capture/layer/pushed_descriptors.h"

#include <cstring>

namespace shaderprobe::layer {
namespace {

using StructureWrite = VkWriteDescriptorSetAccelerationStructureKHR;

bool takes_buffer_info(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

bool takes_buffer_view(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

bool takes_structure(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
}

/// In bytes. 0 for the types of extensions that we do not know.
size_t payload_size(VkDescriptorType type) {
  if (takes_buffer_info(type)) return sizeof(VkDescriptorBufferInfo);
  if (takes_buffer_view(type) || takes_structure(type)) return sizeof(uint64_t);
  return type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? sizeof(VkDescriptorImageInfo) : 0;
}

void add_copy(std::vector<PushedWrite>& to, PushedWrite write, const void* first, size_t stride) {
  const size_t size = payload_size(write.type);
  if (size == 0) return;
  const size_t words = size / sizeof(uint64_t);
  write.payload.resize(write.count * words);
  for (size_t i = 0; i < write.count; ++i)
    std::memcpy(&write.payload[i * words], static_cast<const char*>(first) + i * stride, size);
  to.push_back(std::move(write));
}

}  // namespace

std::vector<PushedWrite> copy_pushed(std::span<const VkWriteDescriptorSet> writes) {
  std::vector<PushedWrite> copies;
  for (const VkWriteDescriptorSet& write : writes) {
    const VkDescriptorType type = write.descriptorType;
    const void* first = write.pImageInfo;
    if (takes_buffer_info(type)) first = write.pBufferInfo;
    if (takes_buffer_view(type)) first = write.pTexelBufferView;
    if (const auto* structures = find_in_chain<StructureWrite>(
            write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
        structures != nullptr && takes_structure(type)) {
      first = structures->pAccelerationStructures;
    }
    add_copy(copies, {write.dstBinding, write.dstArrayElement, write.descriptorCount, type}, first,
             payload_size(type));
  }
  return copies;
}

void push_again(const DeviceFunctions& vk, VkCommandBuffer commands, VkPipelineBindPoint point,
                VkPipelineLayout layout, uint32_t set, const std::vector<PushedWrite>& writes) {
  for (const PushedWrite& copy : writes) {
    const void* payload = copy.payload.data();
    const StructureWrite structures{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = copy.count,
        .pAccelerationStructures = static_cast<const VkAccelerationStructureKHR*>(payload)};
    // Of the three pointers, those that the type does not take are ignored.
    const VkWriteDescriptorSet write{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .pNext = takes_structure(copy.type) ? &structures : nullptr,
        .dstBinding = copy.binding,
        .dstArrayElement = copy.element,
        .descriptorCount = copy.count,
        .descriptorType = copy.type,
        .pImageInfo = static_cast<const VkDescriptorImageInfo*>(payload),
        .pBufferInfo = static_cast<const VkDescriptorBufferInfo*>(payload),
        .pTexelBufferView = static_cast<const VkBufferView*>(payload)};
    vk.CmdPushDescriptorSet(commands, point, layout, set, 1, &write);
  }
}

std::vector<PushedWrite> PushTemplates::Template::copy_pushed(const void* data) const {
  std::vector<PushedWrite> copies;
  for (const VkDescriptorUpdateTemplateEntry& entry : entries) {
    add_copy(copies,
             {entry.dstBinding, entry.dstArrayElement, entry.descriptorCount, entry.descriptorType},
             static_cast<const char*>(data) + entry.offset, entry.stride);
  }
  return copies;
}

void PushTemplates::add(VkDescriptorUpdateTemplate handle,
                        const VkDescriptorUpdateTemplateCreateInfo& info) {
  if (info.templateType != VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR) return;
  const std::span entries(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount);
  templates_[handle] = {info.pipelineBindPoint, {entries.begin(), entries.end()}};
}

const PushTemplates::Template* PushTemplates::find(VkDescriptorUpdateTemplate handle) const {
  const auto found = templates_.find(handle);
  return found == templates_.end() ? nullptr : &found->second;
}

}  // namespace shaderprobe::layer
