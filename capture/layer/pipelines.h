#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "capture/layer/archive.h"
#include "capture/layer/control.h"
#include "capture/layer/create_info.h"
#include "capture/layer/lifetimes.h"

namespace shaderprobe::layer {

struct LiveVariants;

struct LayoutRecord {
  VkPipelineLayoutCreateFlags flags = 0;
  std::vector<VkDescriptorSetLayout> sets;
  std::vector<VkPushConstantRange> push_constants;
  uint32_t storage_buffers = 0;
  uint32_t dynamic_storage_buffers = 0;
  bool has_descriptor_buffers = false;
  std::vector<Lifetimes::Hold> held_sets;
};

/// The state that bears on probes. A pipeline leaves out what is dynamic.
struct DrawState {
  std::optional<bool> depth_test, depth_write, stencil_test, alpha_to_coverage;
  std::optional<uint32_t> samples;
  std::optional<VkCompareOp> depth_compare;

  /// Takes what `other` has.
  void update(const DrawState& other);
};

/// How shaders find their resources.
enum class DescriptorModel : uint8_t { Sets, Buffers, Heaps };

/// All that it takes to create a pipeline again with other shaders. It may also stand for one
/// shader object, or for those that are bound together.
struct PipelineRecord {
  VkPipeline handle = VK_NULL_HANDLE;
  newer::Shader shader = nullptr;
  /// Unlike a handle, it is never used again.
  uint64_t serial = 0;
  uint64_t flags = 0;
  DescriptorModel model = DescriptorModel::Sets;
  /// Without its id: see report_for.
  PipelineReport report;
  DrawState state;
  float min_sample_shading = 0;
  /// What its create info tells of its targets.
  Surface target;
  std::shared_ptr<const LayoutRecord> layout;
  Lifetimes::Hold render_pass;
  /// Null for shader objects that are bound together.
  std::shared_ptr<const CreateInfo> info;
  /// One for each of `info`'s stages.
  std::vector<ShaderUse> own_shaders;
  /// Its libraries, or the shader objects.
  std::vector<std::shared_ptr<const PipelineRecord>> parts;

  /// The report for a command that runs in this state.
  const std::shared_ptr<const PipelineReport>& report_for(const DrawState& current) const;
  mutable std::map<std::pair<uint32_t, bool>, std::shared_ptr<const PipelineReport>> reports;
  mutable std::shared_ptr<LiveVariants> live_variants;
};

using PipelinePointer = std::shared_ptr<const PipelineRecord>;

/// A hash of the bytes of a control message.
template <class... Part>
uint64_t hash_of(const Part&... part) {
  Encoder encoder;
  const std::vector<std::byte>& bytes = (encoder << ... << part).bytes();
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// Follows shader modules, layouts, pipelines and shader objects.
class Pipelines {
 public:
  Pipelines(const VkPhysicalDeviceLimits& limits, Lifetimes& lifetimes)
      : limits_(limits), lifetimes_(&lifetimes) {}

  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo& info);
  void add(VkPipelineLayout layout, const VkPipelineLayoutCreateInfo& info);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info, const Surface& target,
           bool has_color);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoKHR& info);
  void add(newer::Shader shader, const newer::ShaderCreateInfo& info);

  void remove(VkShaderModule module) { modules_.erase(module); }
  void remove(VkDescriptorSetLayout layout) { set_layouts_.erase(layout); }
  void remove(VkPipelineLayout layout) { layouts_.erase(layout); }
  void remove(VkPipeline pipeline) { records_.erase(pipeline); }
  void remove(newer::Shader shader);

  /// A pipeline or a shader object, or null.
  PipelinePointer find(const void* handle) const;
  /// The record of these shader objects together.
  PipelinePointer combine(const std::vector<PipelinePointer>& shaders);
  /// The set that probes can take in that layout, or kNoSet.
  uint32_t free_set(const LayoutRecord* layout) const;

  /// Throws std::runtime_error if there is no such module.
  const Words& code(uint64_t hash) const;
  /// Forgets the SPIR-V that no module and no pipeline has any more, such as that of earlier edits.
  /// Not for a live run, which may ask for a shader after the program has destroyed its pipeline.
  void drop_unused_code();

 private:
  uint64_t keep_code(const void* code, size_t bytes);
  uint64_t module_of(const VkPipelineShaderStageCreateInfo& stage);
  LayoutRecord describe_layout(std::span<const VkDescriptorSetLayout> sets,
                               std::span<const VkPushConstantRange> push_constants);
  PipelineRecord start_record(std::shared_ptr<const CreateInfo> info, VkPipelineLayout layout,
                              uint64_t flags, const VkPipelineShaderStageCreateInfo* stages);
  void link_libraries(PipelineRecord& record, const VkPipelineLibraryCreateInfoKHR* linked) const;
  PipelinePointer finish(PipelineRecord record);

  VkPhysicalDeviceLimits limits_;
  Lifetimes* lifetimes_;
  uint64_t next_serial_ = 1;
  std::unordered_map<uint64_t, Words> code_;
  size_t code_in_use_ = 0;  ///< Its size after the latest drop_unused_code.
  std::unordered_map<VkShaderModule, uint64_t> modules_;
  /// What each adds to a pipeline layout's counts.
  std::unordered_map<VkDescriptorSetLayout, LayoutRecord> set_layouts_;
  std::unordered_map<VkPipelineLayout, std::shared_ptr<const LayoutRecord>> layouts_;
  std::unordered_map<const void*, PipelinePointer> records_;
  std::map<std::vector<PipelinePointer>, PipelinePointer> combinations_;
};

}  // namespace shaderprobe::layer
