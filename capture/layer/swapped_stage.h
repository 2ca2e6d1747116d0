#pragma once

#include <optional>
#include <vector>

#include "capture/layer/control.h"
#include "capture/layer/create_info.h"

namespace shaderprobe::layer {

Owned<VkShaderModule> create_module(const DeviceFunctions& vk, const Words& words);

/// A stage's create info with what probes add to it, and all that it points to. It has no code.
class SwappedStage {
 public:
  /// `address` is that of the slot, for shaders that cannot bind it. `mapping` joins those of a
  /// stage that uses heaps.
  SwappedStage(const CreateInfo::StageInfo& original, VkDeviceAddress address,
               const std::optional<newer::BindingMapping>& mapping);
  SwappedStage(const SwappedStage&) = delete;

  VkPipelineShaderStageCreateInfo info;

 private:
  void specialise(VkDeviceAddress address);

  std::vector<newer::BindingMapping> mappings_;
  newer::BindingMappingInfo mapping_info_;
  std::vector<VkSpecializationMapEntry> entries_;
  std::vector<char> values_;
  VkSpecializationInfo specialisation_{};
};

}  // namespace shaderprobe::layer
