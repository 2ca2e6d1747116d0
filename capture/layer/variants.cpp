#include "capture/layer/variants.h"

#include <vulkan/vk_safe_struct.h>

#include <deque>
#include <span>

#include "capture/layer/stages.h"
#include "instrument/record_layout.h"

namespace shaderprobe::layer {
namespace {

constexpr VkPipelineCreateFlags kDroppedFlags =
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
    VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;

Owned<VkShaderModule> create_module(const DeviceFunctions& vk, const Words& words) {
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * 4, words.data()};
  return {vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule, info, "create a probed shader"};
}

Owned<VkPipelineLayout> create_layout(const DeviceFunctions& vk, const RecordBuffer& buffer,
                                      LayoutRecord layout, uint32_t free_set) {
  if (free_set != kNoSet) {
    layout.sets.resize(free_set, buffer.empty_layout());
    layout.sets.push_back(buffer.set_layout());
  }
  const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        nullptr,
                                        layout.flags,
                                        static_cast<uint32_t>(layout.sets.size()),
                                        layout.sets.data(),
                                        static_cast<uint32_t>(layout.push_constants.size()),
                                        layout.push_constants.data()};
  return {vk.handle, vk.CreatePipelineLayout, vk.DestroyPipelineLayout, info,
          "create a probed pipeline's layout"};
}

template <class Info, class Create>
Owned<VkPipeline> create_pipeline(const DeviceFunctions& vk, Create create, Info info,
                                  VkPipelineLayout layout) {
  info.flags &= ~kDroppedFlags;
  info.layout = layout;
  info.basePipelineHandle = VK_NULL_HANDLE;
  info.basePipelineIndex = -1;
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(create(vk.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a probed pipeline");
  return {vk.handle, pipeline, vk.DestroyPipeline};
}

class VariantBuilder {
 public:
  VariantBuilder(const DeviceFunctions& vk, const Pipelines& pipelines, const RecordBuffer& buffer,
                 const PipelineRecord& original, const Variant& variant)
      : vk_(vk), pipelines_(pipelines), buffer_(buffer), original_(original), variant_(variant) {}

  BuiltVariant build() {
    if (!original_.layout) throw std::runtime_error("the pipeline's layout is not known");
    built_.layout = create_layout(vk_, buffer_, *original_.layout, original_.report.free_set);
    if (original_.compute) {
      VkComputePipelineCreateInfo info = *original_.compute->ptr();
      info.stage = rebuild(info.stage);
      built_.pipeline = create_pipeline(vk_, vk_.CreateComputePipelines, info, built_.layout.get());
    } else {
      built_.pipeline = rebuild(original_);
    }
    return std::move(built_);
  }

 private:
  /// What a stage's create info points to.
  struct StageData {
    Owned<VkShaderModule> module;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size{};
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<char> values;
    VkSpecializationInfo specialisation{};
  };

  VkPipelineShaderStageCreateInfo rebuild(VkPipelineShaderStageCreateInfo stage) {
    const auto swap = std::ranges::find(variant_.swaps, stage_of(stage.stage), &Swap::stage);
    const auto use =
        std::ranges::find(original_.report.shaders, stage_of(stage.stage), &ShaderUse::stage);
    const bool swapped = swap != variant_.swaps.end();
    StageData& data = stages_.emplace_back();
    // The program may have destroyed its own module, or given the code inline.
    data.module = create_module(vk_, swapped ? swap->words : pipelines_.code(use->module));
    stage.module = data.module.get();
    const auto* size = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    if (size != nullptr) data.subgroup_size = {size->sType, nullptr, size->requiredSubgroupSize};
    stage.pNext = size != nullptr ? &data.subgroup_size : nullptr;
    stage.pSpecializationInfo = with_address(data, stage.pSpecializationInfo, *use);
    return stage;
  }

  /// The safe structs do not copy `own->pData`, so the values come from `use`.
  const VkSpecializationInfo* with_address(StageData& data, const VkSpecializationInfo* own,
                                           const ShaderUse& use) const {
    if (own != nullptr) {
      data.entries.assign(own->pMapEntries, own->pMapEntries + own->mapEntryCount);
      data.values.resize(own->dataSize);
    }
    for (const auto& [id, bits] : use.constants) {
      const auto entry = std::ranges::find(data.entries, id, &VkSpecializationMapEntry::constantID);
      std::copy_n(reinterpret_cast<const char*>(&bits), entry->size, &data.values[entry->offset]);
    }
    data.values.resize((data.values.size() + 3) / 4 * 4);
    const auto offset = static_cast<uint32_t>(data.values.size());
    data.entries.push_back({kAddressLowSpecId, offset, 4});
    data.entries.push_back({kAddressHighSpecId, offset + 4, 4});
    for (int byte = 0; byte < 8; ++byte) {
      data.values.push_back(static_cast<char>(buffer_.address() >> (8 * byte)));
    }
    data.specialisation = {static_cast<uint32_t>(data.entries.size()), data.entries.data(),
                           data.values.size(), data.values.data()};
    return &data.specialisation;
  }

  Owned<VkPipeline> rebuild(const PipelineRecord& record) {
    const safe_VkGraphicsPipelineCreateInfo copy = *record.graphics;
    VkGraphicsPipelineCreateInfo info = *copy.ptr();
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (const auto& stage : std::span(info.pStages, info.stageCount))
      stages.push_back(rebuild(stage));
    info.pStages = stages.data();
    const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (size_t i = 0; linked != nullptr && i < record.libraries.size(); ++i) {
      // Each library that has a layout must have the new one.
      const PipelineRecord* library = record.libraries[i].get();
      if (library == nullptr || !library->layout) continue;
      Owned<VkPipeline> rebuilt = rebuild(*library);
      const_cast<VkPipeline*>(linked->pLibraries)[i] = rebuilt.get();
      built_.libraries.push_back(std::move(rebuilt));
    }
    return create_pipeline(vk_, vk_.CreateGraphicsPipelines, info, built_.layout.get());
  }

  const DeviceFunctions& vk_;
  const Pipelines& pipelines_;
  const RecordBuffer& buffer_;
  const PipelineRecord& original_;
  const Variant& variant_;
  BuiltVariant built_;
  std::deque<StageData> stages_;
};

}  // namespace

BuiltVariant build_variant(const DeviceFunctions& vk, const Pipelines& pipelines,
                           const RecordBuffer& buffer, const PipelineRecord& original,
                           const Variant& variant) {
  return VariantBuilder(vk, pipelines, buffer, original, variant).build();
}

Words run_job(const DeviceFunctions& vk, RecordBuffer& buffer, const Job& job) {
  buffer.prepare(job.buffer_words, 0, {});
  const Owned<VkShaderModule> module = create_module(vk, job.shader);
  const Owned<VkPipelineLayout> layout = create_layout(vk, buffer, {}, 0);
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module.get(), "main"}};
  const Owned<VkPipeline> pipeline =
      create_pipeline(vk, vk.CreateComputePipelines, info, layout.get());
  buffer.submit([&](VkCommandBuffer commands) {
    const uint32_t offset = 0;
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
    vk.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.get(), 0, 1,
                             &buffer.set(), 1, &offset);
    vk.CmdDispatch(commands, 1, 1, 1);
  });
  return buffer.read({{0, job.buffer_words}});
}

}  // namespace shaderprobe::layer
