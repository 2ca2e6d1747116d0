#include "capture/layer/pipelines.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <unordered_set>

#include "capture/layer/stages.h"

namespace shaderprobe::layer {
namespace {

void note_static_state(PipelineRecord& record) {
  const auto& info = std::get<VkGraphicsPipelineCreateInfo>(record.info->info);
  const auto set = [&](auto& field, VkDynamicState state, auto value) {
    if (!record.info->is_dynamic(state)) field = value;
  };
  DrawState& state = record.state;
  if ((record.info->parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT) != 0) {
    const auto tests = info.pDepthStencilState != nullptr ? *info.pDepthStencilState
                                                          : VkPipelineDepthStencilStateCreateInfo{};
    set(state.depth_test, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, tests.depthTestEnable != 0);
    set(state.depth_write, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, tests.depthWriteEnable != 0);
    set(state.depth_compare, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, tests.depthCompareOp);
    set(state.stencil_test, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, tests.stencilTestEnable != 0);
  }
  if (const VkPipelineMultisampleStateCreateInfo* given = info.pMultisampleState) {
    set(state.samples, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, given->rasterizationSamples);
    set(state.alpha_to_coverage, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
        given->alphaToCoverageEnable != 0);
    if (given->sampleShadingEnable == VK_TRUE) record.min_sample_shading = given->minSampleShading;
  }
}

ShaderUse use_of(const VkPipelineShaderStageCreateInfo& stage, uint64_t module) {
  ShaderUse use{stage_of(stage.stage), module, stage.pName};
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

void add_part(PipelineRecord& record, const PipelinePointer& part) {
  record.parts.push_back(part);
  std::vector<ShaderUse>& shaders = record.report.shaders;
  shaders.insert(shaders.end(), part->report.shaders.begin(), part->report.shaders.end());
  if (record.report.refusal.empty()) record.report.refusal = part->report.refusal;
  record.state.update(part->state);
  record.min_sample_shading = std::max(record.min_sample_shading, part->min_sample_shading);
  record.model = std::max(record.model, part->model);
  record.target.view_mask |= part->target.view_mask;
  record.target.has_depth |= part->target.has_depth;
  if (!record.layout) record.layout = part->layout;
}

}  // namespace

void DrawState::update(const DrawState& other) {
  for (const auto field : {&DrawState::depth_test, &DrawState::depth_write,
                           &DrawState::stencil_test, &DrawState::alpha_to_coverage}) {
    if (other.*field) this->*field = other.*field;
  }
  if (other.samples) samples = other.samples;
  if (other.depth_compare) depth_compare = other.depth_compare;
}

const std::shared_ptr<const PipelineReport>& PipelineRecord::report_for(
    const DrawState& current) const {
  const std::pair key(current.samples.value_or(1), current.alpha_to_coverage.value_or(false));
  std::shared_ptr<const PipelineReport>& known = reports[key];
  if (known) return known;
  PipelineReport made = report;
  std::tie(made.samples, made.alpha_to_coverage) = key;
  const auto samples = static_cast<float>(made.samples);
  made.sample_shading = min_sample_shading * samples > samples - 1;
  made.id = hash_of(made);
  return known = std::make_shared<const PipelineReport>(std::move(made));
}

uint64_t Pipelines::keep_code(const void* code, size_t bytes) {
  Words words(bytes / 4);
  std::memcpy(words.data(), code, words.size() * 4);
  uint64_t hash = std::hash<std::string_view>()({static_cast<const char*>(code), bytes});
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
  for (const auto& [handle, pipeline] : records_) {
    for (const ShaderUse& use : pipeline->report.shaders) used.insert(use.module);
  }
  std::erase_if(code_, [&](const auto& entry) { return !used.contains(entry.first); });
  code_in_use_ = code_.size();
}

void Pipelines::add(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_[module] = keep_code(info.pCode, info.codeSize);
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

LayoutRecord Pipelines::describe_layout(std::span<const VkDescriptorSetLayout> sets,
                                        std::span<const VkPushConstantRange> push_constants) {
  LayoutRecord record{.sets = {sets.begin(), sets.end()},
                      .push_constants = {push_constants.begin(), push_constants.end()}};
  for (VkDescriptorSetLayout set : sets) {
    const auto known = set_layouts_.find(set);
    if (known == set_layouts_.end()) continue;
    record.storage_buffers += known->second.storage_buffers;
    record.dynamic_storage_buffers += known->second.dynamic_storage_buffers;
    record.has_descriptor_buffers |= known->second.has_descriptor_buffers;
    record.held_sets.push_back(lifetimes_->hold(set));
  }
  return record;
}

void Pipelines::add(VkPipelineLayout layout, const VkPipelineLayoutCreateInfo& info) {
  LayoutRecord record = describe_layout({info.pSetLayouts, info.setLayoutCount},
                                        {info.pPushConstantRanges, info.pushConstantRangeCount});
  record.flags = info.flags;
  layouts_[layout] = std::make_shared<const LayoutRecord>(std::move(record));
}

/// A high set, which programs rarely use, so that binding it seldom disturbs one of theirs.
uint32_t Pipelines::free_set(const LayoutRecord* layout) const {
  if (layout == nullptr || layout->sets.size() >= limits_.maxBoundDescriptorSets ||
      layout->storage_buffers >= limits_.maxPerStageDescriptorStorageBuffers ||
      layout->dynamic_storage_buffers >= limits_.maxDescriptorSetStorageBuffersDynamic) {
    return kNoSet;
  }
  return std::max(static_cast<uint32_t>(layout->sets.size()),
                  std::min(limits_.maxBoundDescriptorSets, 8U) - 1);
}

uint64_t Pipelines::module_of(const VkPipelineShaderStageCreateInfo& stage) {
  if (const auto known = modules_.find(stage.module); known != modules_.end()) return known->second;
  const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  return code != nullptr ? keep_code(code->pCode, code->codeSize) : 0;
}

PipelineRecord Pipelines::start_record(std::shared_ptr<const CreateInfo> info,
                                       VkPipelineLayout layout, uint64_t flags,
                                       const VkPipelineShaderStageCreateInfo* stages) {
  PipelineRecord record{.flags = flags, .info = std::move(info)};
  if (const auto known = layouts_.find(layout); known != layouts_.end())
    record.layout = known->second;
  if ((flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0)
    record.model = DescriptorModel::Buffers;
  if ((flags & newer::kPipelineDescriptorHeap) != 0) record.model = DescriptorModel::Heaps;
  for (size_t i = 0; i < record.info->stages.size(); ++i)
    record.own_shaders.push_back(use_of(record.info->stages[i].info, module_of(stages[i])));
  return record;
}

void Pipelines::link_libraries(PipelineRecord& record,
                               const VkPipelineLibraryCreateInfoKHR* linked) const {
  for (uint32_t i = 0; linked != nullptr && i < linked->libraryCount; ++i) {
    if (const PipelinePointer library = find(linked->pLibraries[i])) {
      add_part(record, library);
    } else {
      record.report.refusal = "one of its pipeline's libraries is not known";
    }
  }
}

PipelinePointer Pipelines::finish(PipelineRecord record) {
  record.serial = next_serial_++;
  PipelineReport& report = record.report;
  for (const ShaderUse& use : record.own_shaders) {
    if (static_cast<size_t>(use.stage) >= kStageNames.size()) {
      report.refusal = "it has a shader stage that shaderprobe does not know";
    } else if (use.module == 0) {
      report.refusal = "one of its shaders was created from a binary, without its SPIR-V";
    } else {
      report.shaders.push_back(use);
    }
  }
  if (record.info && record.info->unknown_struct != 0) {
    report.refusal = "its pipeline has state that shaderprobe does not know, in a struct of type " +
                     std::to_string(record.info->unknown_struct);
  }
  std::ranges::stable_sort(report.shaders, {}, &ShaderUse::stage);
  if (record.model == DescriptorModel::Sets) report.free_set = free_set(record.layout.get());
  return std::make_shared<const PipelineRecord>(std::move(record));
}

void Pipelines::add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info,
                    const Surface& target, bool has_color) {
  PipelineRecord record =
      start_record(std::make_shared<CreateInfo>(info, AttachmentKinds{has_color, target.has_depth}),
                   info.layout, flags_of(info), info.pStages);
  record.handle = pipeline;
  record.target = target;
  record.render_pass =
      lifetimes_->hold(std::get<VkGraphicsPipelineCreateInfo>(record.info->info).renderPass);
  link_libraries(record, find_in_chain<VkPipelineLibraryCreateInfoKHR>(
                             info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR));
  note_static_state(record);
  records_[pipeline] = finish(std::move(record));
}

void Pipelines::add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info) {
  PipelineRecord record =
      start_record(std::make_shared<CreateInfo>(info), info.layout, flags_of(info), &info.stage);
  record.handle = pipeline;
  records_[pipeline] = finish(std::move(record));
}

void Pipelines::add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoKHR& info) {
  PipelineRecord record =
      start_record(std::make_shared<CreateInfo>(info), info.layout, flags_of(info), info.pStages);
  record.handle = pipeline;
  link_libraries(record, info.pLibraryInfo);
  records_[pipeline] = finish(std::move(record));
}

void Pipelines::add(newer::Shader shader, const newer::ShaderCreateInfo& info) {
  PipelineRecord record{.shader = shader, .info = std::make_shared<CreateInfo>(info)};
  record.layout = std::make_shared<const LayoutRecord>(
      describe_layout({info.pSetLayouts, info.setLayoutCount},
                      {info.pPushConstantRanges, info.pushConstantRangeCount}));
  if (record.layout->has_descriptor_buffers) record.model = DescriptorModel::Buffers;
  if ((info.flags & newer::kShaderDescriptorHeap) != 0) record.model = DescriptorModel::Heaps;
  const bool has_code = info.codeType == newer::kShaderCodeSpirv;
  record.own_shaders = {
      use_of(record.info->stages[0].info, has_code ? keep_code(info.pCode, info.codeSize) : 0)};
  records_[shader] = finish(std::move(record));
}

void Pipelines::remove(newer::Shader shader) {
  const auto old = records_.extract(shader);
  if (!old) return;
  std::erase_if(combinations_, [&](const auto& combination) {
    return std::ranges::count(combination.first, old.mapped()) != 0;
  });
}

PipelinePointer Pipelines::find(const void* handle) const {
  const auto found = records_.find(handle);
  return found == records_.end() ? nullptr : found->second;
}

PipelinePointer Pipelines::combine(const std::vector<PipelinePointer>& shaders) {
  PipelinePointer& known = combinations_[shaders];
  if (known) return known;
  PipelineRecord record;
  for (const PipelinePointer& shader : shaders) add_part(record, shader);
  return known = finish(std::move(record));
}

}  // namespace shaderprobe::layer
