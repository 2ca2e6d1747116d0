#include "capture/layer/pipelines.h"

#include <vulkan/vk_safe_struct.h>

#include <cstring>
#include <span>
#include <unordered_set>

#include "capture/layer/stages.h"

/// The safe structs expect their user to list further types of struct to copy. We have none.
std::vector<std::pair<uint32_t, uint32_t>> custom_stype_info;

namespace shaderprobe::layer {
namespace {

size_t chain_length(const void* chain) {
  size_t length = 0;
  for (auto* item = static_cast<const VkBaseInStructure*>(chain); item; item = item->pNext)
    ++length;
  return length;
}

StaticDepth static_depth(const VkGraphicsPipelineCreateInfo& info) {
  const auto unless_dynamic = [&](VkDynamicState state, VkBool32 value) -> std::optional<bool> {
    if (is_dynamic(info, state)) return std::nullopt;
    return value == VK_TRUE;
  };
  const VkPipelineDepthStencilStateCreateInfo state = info.pDepthStencilState != nullptr
                                                          ? *info.pDepthStencilState
                                                          : VkPipelineDepthStencilStateCreateInfo{};
  return {unless_dynamic(VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, state.depthTestEnable),
          unless_dynamic(VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, state.depthWriteEnable),
          unless_dynamic(VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, state.stencilTestEnable)};
}

bool has_fragment_shader(const PipelineReport& report) {
  return std::ranges::count(report.shaders, Stage::Fragment, &ShaderUse::stage) != 0;
}

}  // namespace

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount),
                            state) != 0;
}

uint64_t Pipelines::keep_code(const VkShaderModuleCreateInfo& info) {
  Words words(info.pCode, info.pCode + info.codeSize / 4);
  uint64_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(info.pCode), info.codeSize});
  while (code_.contains(hash) && code_[hash] != words) ++hash;
  code_.try_emplace(hash, std::move(words));
  return hash;
}

const Words& Pipelines::code(uint64_t hash) const {
  const auto found = code_.find(hash);
  if (found == code_.end()) throw std::runtime_error("a shader was created without its SPIR-V");
  return found->second;
}

void Pipelines::drop_unused_code() {
  // Code only piles up by being added, so most replays need not look at every pipeline.
  if (code_.size() == code_in_use_) return;
  std::unordered_set<uint64_t> used;
  for (const auto& [module, hash] : modules_) used.insert(hash);
  for (const auto& [handle, pipeline] : pipelines_) {
    for (const ShaderUse& use : pipeline->report.shaders) used.insert(use.module);
  }
  std::erase_if(code_, [&](const auto& entry) { return !used.contains(entry.first); });
  code_in_use_ = code_.size();
}

void Pipelines::add(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_[module] = keep_code(info);
}

void Pipelines::add(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo& info) {
  LayoutRecord& counts = set_layouts_[layout] = {};
  counts.has_descriptor_buffers =
      (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0;
  // Such sets count against other limits, which are very high.
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0) return;
  for (const VkDescriptorSetLayoutBinding& binding : std::span(info.pBindings, info.bindingCount)) {
    const bool is_dynamic = binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    if (is_dynamic) counts.dynamic_storage_buffers += binding.descriptorCount;
    if (is_dynamic || binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
      counts.storage_buffers += binding.descriptorCount;
    }
  }
}

void Pipelines::add(VkPipelineLayout layout, const VkPipelineLayoutCreateInfo& info) {
  LayoutRecord record{
      info.flags,
      {info.pSetLayouts, info.pSetLayouts + info.setLayoutCount},
      {info.pPushConstantRanges, info.pPushConstantRanges + info.pushConstantRangeCount}};
  for (VkDescriptorSetLayout set : record.sets) {
    const auto known = set_layouts_.find(set);
    if (known == set_layouts_.end()) continue;
    record.storage_buffers += known->second.storage_buffers;
    record.dynamic_storage_buffers += known->second.dynamic_storage_buffers;
    record.has_descriptor_buffers |= known->second.has_descriptor_buffers;
  }
  if (pad_layout && free_set(&record) != kNoSet)
    record.padded =
        std::make_shared<Owned<VkPipelineLayout>>(pad_layout(record, free_set(&record)));
  layouts_[layout] = std::make_shared<const LayoutRecord>(std::move(record));
}

/// A high set, which programs rarely use, so that binding it seldom disturbs one of theirs.
uint32_t Pipelines::free_set(const LayoutRecord* layout, VkPipelineCreateFlags flags) const {
  if (layout == nullptr || layout->has_descriptor_buffers ||
      (flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0 ||
      layout->sets.size() >= limits_.maxBoundDescriptorSets ||
      layout->storage_buffers >= limits_.maxPerStageDescriptorStorageBuffers ||
      layout->dynamic_storage_buffers >= limits_.maxDescriptorSetStorageBuffersDynamic) {
    return kNoSet;
  }
  return std::max(static_cast<uint32_t>(layout->sets.size()),
                  std::min(limits_.maxBoundDescriptorSets, 8U) - 1);
}

ShaderUse Pipelines::use_of(const VkPipelineShaderStageCreateInfo& stage) {
  ShaderUse use{stage_of(stage.stage), 0, stage.pName};
  if (const auto known = modules_.find(stage.module); known != modules_.end()) {
    use.module = known->second;
  } else if (const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
                 stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    use.module = keep_code(*code);
  }
  const VkSpecializationInfo* values = stage.pSpecializationInfo;
  for (uint32_t i = 0; values != nullptr && i < values->mapEntryCount; ++i) {
    const VkSpecializationMapEntry& entry = values->pMapEntries[i];
    if (entry.size > sizeof(uint64_t) || entry.offset + entry.size > values->dataSize) continue;
    use.constants.push_back({entry.constantID, 0});
    std::memcpy(&use.constants.back().bits, static_cast<const char*>(values->pData) + entry.offset,
                entry.size);
  }
  return use;
}

PipelineRecord Pipelines::start_record(VkPipelineLayout layout,
                                       std::span<const VkPipelineShaderStageCreateInfo> stages) {
  PipelineRecord record;
  record.report.id = next_id_++;
  if (const auto known = layouts_.find(layout); known != layouts_.end())
    record.layout = known->second;
  for (const auto& stage : stages)
    record.report.shaders.emplace_back(use_of(stage)).origin = record.report.id;
  return record;
}

void Pipelines::link_libraries(PipelineRecord& record,
                               const VkPipelineLibraryCreateInfoKHR* linked) const {
  for (uint32_t i = 0; linked != nullptr && i < linked->libraryCount; ++i) {
    const std::shared_ptr<const PipelineRecord> library = find(linked->pLibraries[i]);
    record.libraries.push_back(library);
    if (!library) continue;
    PipelineReport& report = record.report;
    const PipelineReport& part = library->report;
    report.shaders.insert(report.shaders.end(), part.shaders.begin(), part.shaders.end());
    report.samples = std::max(report.samples, part.samples);
    report.sample_shading |= part.sample_shading;
    report.alpha_to_coverage |= part.alpha_to_coverage;
    report.has_unknown_state |= part.has_unknown_state;
    if (has_fragment_shader(part)) record.depth = library->depth;
    if (!record.layout) record.layout = library->layout;
    record.is_probed |= library->is_probed;
  }
}

PipelineRecord Pipelines::describe(const VkGraphicsPipelineCreateInfo& info) {
  PipelineRecord record = start_record(info.layout, {info.pStages, info.stageCount});
  record.depth = static_depth(info);
  PipelineReport& report = record.report;
  if (const VkPipelineMultisampleStateCreateInfo* state = info.pMultisampleState) {
    report.samples = state->rasterizationSamples;
    report.sample_shading = state->sampleShadingEnable == VK_TRUE &&
                            state->minSampleShading * static_cast<float>(report.samples) >
                                static_cast<float>(report.samples) - 1;
    report.alpha_to_coverage = state->alphaToCoverageEnable == VK_TRUE;
  }
  link_libraries(record, find_in_chain<VkPipelineLibraryCreateInfoKHR>(
                             info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
  report.free_set = free_set(record.layout.get(), info.flags);
  return record;
}

PipelineRecord Pipelines::describe(const VkComputePipelineCreateInfo& info) {
  PipelineRecord record = start_record(info.layout, {&info.stage, 1});
  record.report.free_set = free_set(record.layout.get(), info.flags);
  return record;
}

PipelineRecord Pipelines::describe(const VkRayTracingPipelineCreateInfoKHR& info) {
  PipelineRecord record = start_record(info.layout, {info.pStages, info.stageCount});
  link_libraries(record, info.pLibraryInfo);
  record.report.free_set = free_set(record.layout.get(), info.flags);
  return record;
}

void Pipelines::add(VkPipeline pipeline, PipelineRecord record) {
  record.handle = pipeline;
  std::ranges::stable_sort(record.report.shaders, {}, &ShaderUse::stage);
  pipelines_[pipeline] = std::make_shared<const PipelineRecord>(std::move(record));
}

void Pipelines::add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info) {
  PipelineRecord record = describe(info);
  // RenderDoc has read these structs from a file, so no pointer that may be ignored dangles.
  record.graphics = std::make_shared<safe_VkGraphicsPipelineCreateInfo>(&info, true, true);
  record.report.has_unknown_state |=
      chain_length(info.pNext) != chain_length(record.graphics->pNext);
  add(pipeline, std::move(record));
}

void Pipelines::add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info) {
  PipelineRecord record = describe(info);
  record.compute = std::make_shared<safe_VkComputePipelineCreateInfo>(&info);
  record.report.has_unknown_state = chain_length(info.pNext) != chain_length(record.compute->pNext);
  add(pipeline, std::move(record));
}

std::shared_ptr<const PipelineRecord> Pipelines::find(VkPipeline pipeline) const {
  const auto found = pipelines_.find(pipeline);
  return found == pipelines_.end() ? nullptr : found->second;
}

}  // namespace shaderprobe::layer
