#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "capture/layer/control.h"
#include "capture/layer/dispatch.h"

struct safe_VkComputePipelineCreateInfo;
struct safe_VkGraphicsPipelineCreateInfo;

namespace shaderprobe::layer {

struct LayoutRecord {
  VkPipelineLayoutCreateFlags flags = 0;
  std::vector<VkDescriptorSetLayout> sets;
  std::vector<VkPushConstantRange> push_constants;
  uint32_t storage_buffers = 0;
  uint32_t dynamic_storage_buffers = 0;
  bool has_descriptor_buffers = false;
  /// In a live run, this layout with our set added. It is made at once, as the program may destroy
  /// its set layouts before it creates a pipeline.
  std::shared_ptr<const Owned<VkPipelineLayout>> padded;
};

/// A pipeline's depth state, where it is not dynamic.
struct StaticDepth {
  std::optional<bool> test, write, stencil;
};

/// All that it takes to create a pipeline again with other shaders.
struct PipelineRecord {
  VkPipeline handle = VK_NULL_HANDLE;
  PipelineReport report;
  StaticDepth depth;
  std::shared_ptr<const LayoutRecord> layout;
  std::shared_ptr<const safe_VkGraphicsPipelineCreateInfo> graphics;
  std::shared_ptr<const safe_VkComputePipelineCreateInfo> compute;
  std::vector<std::shared_ptr<const PipelineRecord>> libraries;
  bool is_probed = false;  ///< In a live run.
};

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

/// Follows shader modules, layouts and pipelines.
class Pipelines {
 public:
  explicit Pipelines(const VkPhysicalDeviceLimits& limits) : limits_(limits) {}

  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo& info);
  void add(VkPipelineLayout layout, const VkPipelineLayoutCreateInfo& info);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);

  /// A record with an id, for a pipeline that is yet to be created. Its first shaders are those of
  /// `info`, in their order.
  PipelineRecord describe(const VkGraphicsPipelineCreateInfo& info);
  PipelineRecord describe(const VkComputePipelineCreateInfo& info);
  PipelineRecord describe(const VkRayTracingPipelineCreateInfoKHR& info);
  void add(VkPipeline pipeline, PipelineRecord record);

  /// If set, it makes LayoutRecord::padded from a layout and its free set.
  std::function<Owned<VkPipelineLayout>(const LayoutRecord&, uint32_t)> pad_layout;

  void remove(VkShaderModule module) { modules_.erase(module); }
  void remove(VkDescriptorSetLayout layout) { set_layouts_.erase(layout); }
  void remove(VkPipelineLayout layout) { layouts_.erase(layout); }
  void remove(VkPipeline pipeline) { pipelines_.erase(pipeline); }

  std::shared_ptr<const PipelineRecord> find(VkPipeline pipeline) const;
  /// Throws std::runtime_error if there is no such module.
  const Words& code(uint64_t hash) const;
  /// Forgets the SPIR-V that no module and no pipeline has any more, such as that of earlier edits.
  /// Not for a live run, which may ask for a shader after the program has destroyed its pipeline.
  void drop_unused_code();

 private:
  uint64_t keep_code(const VkShaderModuleCreateInfo& info);
  ShaderUse use_of(const VkPipelineShaderStageCreateInfo& stage);
  PipelineRecord start_record(VkPipelineLayout layout,
                              std::span<const VkPipelineShaderStageCreateInfo> stages);
  void link_libraries(PipelineRecord& record, const VkPipelineLibraryCreateInfoKHR* linked) const;
  uint32_t free_set(const LayoutRecord* layout, VkPipelineCreateFlags flags = 0) const;

  VkPhysicalDeviceLimits limits_;
  uint32_t next_id_ = 1;
  std::unordered_map<uint64_t, Words> code_;
  size_t code_in_use_ = 0;  ///< Its size after the latest drop_unused_code.
  std::unordered_map<VkShaderModule, uint64_t> modules_;
  /// What each adds to a pipeline layout's counts.
  std::unordered_map<VkDescriptorSetLayout, LayoutRecord> set_layouts_;
  std::unordered_map<VkPipelineLayout, std::shared_ptr<const LayoutRecord>> layouts_;
  std::unordered_map<VkPipeline, std::shared_ptr<const PipelineRecord>> pipelines_;
};

}  // namespace shaderprobe::layer
