#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// A copy of one write of vkCmdPushDescriptorSetKHR, with what it points to.
struct PushedWrite {
  uint32_t binding = 0;
  uint32_t element = 0;
  uint32_t count = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
  /// `count` structs or handles of the kind that `type` takes.
  std::vector<uint64_t> payload;
};

std::vector<PushedWrite> copy_pushed(std::span<const VkWriteDescriptorSet> writes);
void push_again(const DeviceFunctions& vk, VkCommandBuffer commands, VkPipelineBindPoint point,
                VkPipelineLayout layout, uint32_t set, const std::vector<PushedWrite>& writes);

/// Follows the templates that push descriptors.
class PushTemplates {
 public:
  struct Template {
    VkPipelineBindPoint point;
    std::vector<VkDescriptorUpdateTemplateEntry> entries;

    std::vector<PushedWrite> copy_pushed(const void* data) const;
  };

  void add(VkDescriptorUpdateTemplate handle, const VkDescriptorUpdateTemplateCreateInfo& info);
  void remove(VkDescriptorUpdateTemplate handle) { templates_.erase(handle); }
  const Template* find(VkDescriptorUpdateTemplate handle) const;

 private:
  std::unordered_map<VkDescriptorUpdateTemplate, Template> templates_;
};

}  // namespace shaderprobe::layer
