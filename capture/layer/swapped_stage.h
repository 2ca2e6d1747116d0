#pragma once

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

Owned<VkShaderModule> create_module(const DeviceFunctions& vk, const Words& words);

/// A stage's create info with other code, and all that it points to.
class SwappedStage {
 public:
  /// `address` is that of the slot, for shaders that cannot bind it.
  SwappedStage(const DeviceFunctions& vk, const VkPipelineShaderStageCreateInfo& original,
               const Words& words, const ShaderUse& use, VkDeviceAddress address);
  SwappedStage(const SwappedStage&) = delete;

  const VkPipelineShaderStageCreateInfo& info() const { return info_; }

 private:
  void specialise(const ShaderUse& use, VkDeviceAddress address);

  VkPipelineShaderStageCreateInfo info_;
  Owned<VkShaderModule> module_;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size_{};
  std::vector<VkSpecializationMapEntry> entries_;
  std::vector<char> values_;
  VkSpecializationInfo specialisation_{};
};

}  // namespace shaderprobe::layer
