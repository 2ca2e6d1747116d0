#pragma once

#include <map>
#include <memory>
#include <optional>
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
};

/// Follows shader modules, layouts and pipelines. The program's own objects are never changed.
class Pipelines {
 public:
  explicit Pipelines(const VkPhysicalDeviceLimits& limits) : limits_(limits) {}

  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo& info);
  void add(VkPipelineLayout layout, const VkPipelineLayoutCreateInfo& info);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);

  void remove(VkShaderModule module) { modules_.erase(module); }
  void remove(VkDescriptorSetLayout layout) { set_layouts_.erase(layout); }
  void remove(VkPipelineLayout layout) { layouts_.erase(layout); }
  void remove(VkPipeline pipeline) { pipelines_.erase(pipeline); }

  std::shared_ptr<const PipelineRecord> find(VkPipeline pipeline) const;
  /// Throws std::runtime_error if there is no such module.
  const Words& code(uint64_t hash) const;

 private:
  uint64_t keep_code(const VkShaderModuleCreateInfo& info);
  ShaderUse use_of(const VkPipelineShaderStageCreateInfo& stage);
  std::shared_ptr<PipelineRecord> start_record(VkPipeline pipeline, VkPipelineLayout layout);
  void link_libraries(PipelineRecord& record, const VkGraphicsPipelineCreateInfo& info) const;
  uint32_t free_set(const LayoutRecord* layout, VkPipelineCreateFlags flags) const;

  VkPhysicalDeviceLimits limits_;
  uint32_t next_id_ = 1;
  std::unordered_map<uint64_t, Words> code_;
  std::unordered_map<VkShaderModule, uint64_t> modules_;
  /// The storage buffers of each, and how many of those are dynamic.
  std::unordered_map<VkDescriptorSetLayout, std::pair<uint32_t, uint32_t>> set_layouts_;
  std::unordered_map<VkPipelineLayout, std::shared_ptr<const LayoutRecord>> layouts_;
  std::unordered_map<VkPipeline, std::shared_ptr<const PipelineRecord>> pipelines_;
};

}  // namespace shaderprobe::layer
