#pragma once

#include <deque>
#include <span>
#include <variant>
#include <vector>

#include "capture/layer/dispatch.h"

namespace shaderprobe::layer {

/// The kinds of attachment in the subpass that a pipeline is for.
struct AttachmentKinds {
  bool color = false;
  bool depth = false;
};

/// A create info's flags, wherever they are given.
template <class Info>
uint64_t flags_of(const Info& info) {
  const auto* wide = find_in_chain<newer::PipelineFlags2>(info.pNext, newer::kPipelineFlags2);
  return wide != nullptr ? wide->flags : info.flags;
}

/// A deep copy of the create info of a pipeline or a shader object, for creating it again.
///
/// Vulkan lets a program leave pointers dangling to state that the pipeline has no use for; here
/// they are null. The chains lack what a variant gives anew: code, libraries, wide flags and heap
/// mappings.
class CreateInfo {
 public:
  struct StageInfo {
    VkPipelineShaderStageCreateInfo info;
    std::span<const newer::BindingMapping> mappings;
  };

  CreateInfo(const VkGraphicsPipelineCreateInfo& original, AttachmentKinds attachments);
  explicit CreateInfo(const VkComputePipelineCreateInfo& original);
  explicit CreateInfo(const VkRayTracingPipelineCreateInfoKHR& original);
  explicit CreateInfo(const newer::ShaderCreateInfo& original);
  CreateInfo(const CreateInfo&) = delete;

  bool is_dynamic(int32_t state) const;

  std::variant<VkGraphicsPipelineCreateInfo, VkComputePipelineCreateInfo,
               VkRayTracingPipelineCreateInfoKHR, newer::ShaderCreateInfo>
      info;
  std::vector<StageInfo> stages;
  /// The parts of a graphics pipeline that it describes itself.
  VkGraphicsPipelineLibraryFlagsEXT parts = 0;
  bool has_wide_flags = false;
  /// The type of a struct that we cannot copy, or 0. A variant would not be the same pipeline.
  int32_t unknown_struct = 0;

 private:
  /// Null for null, or for a count of 0.
  template <class T>
  T* copy(const T* from, size_t count = 1);
  /// With its chain.
  template <class T>
  T* copy_chained(const T* from);
  template <class T>
  void copy_array(const T*& array, size_t count, int32_t ignored_if_dynamic = -1);
  const void* copy_chain(const void* chain);
  void* copy_extension(const void* item);
  void* copy_viewport_extension(const void* item);
  void copy_mappings(StageInfo& stage, const void* chain);
  void copy_stages(std::span<const VkPipelineShaderStageCreateInfo> given);
  void copy_dynamic_states(const VkPipelineDynamicStateCreateInfo*& states);
  void copy_geometry_state(VkGraphicsPipelineCreateInfo& graphics, bool has_input, bool rasterises);
  void copy_fragment_state(VkGraphicsPipelineCreateInfo& graphics);
  bool has_stage(VkShaderStageFlagBits stage) const;

  std::deque<std::vector<uint64_t>> memory_;
  std::span<const VkDynamicState> dynamic_states_;
  /// The formats of dynamic rendering are read only for the fragment output.
  bool reads_formats_ = false;
};

}  // namespace shaderprobe::layer
