#include "capture/layer/variants.h"

#include <vulkan/vk_safe_struct.h>

#include <deque>
#include <span>

#include "capture/layer/stages.h"
#include "capture/layer/swapped_stage.h"

namespace shaderprobe::layer {
namespace {

constexpr VkPipelineCreateFlags kDroppedFlags =
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
    VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;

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
    built_.layout = buffer_.pad_layout(*original_.layout, original_.report.free_set);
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
  VkPipelineShaderStageCreateInfo rebuild(const VkPipelineShaderStageCreateInfo& stage) {
    const auto swap = std::ranges::find(variant_.swaps, stage_of(stage.stage), &Swap::stage);
    const auto use =
        std::ranges::find(original_.report.shaders, stage_of(stage.stage), &ShaderUse::stage);
    // The program may have destroyed its own module, or given the code inline.
    const Words& words = swap != variant_.swaps.end() ? swap->words : pipelines_.code(use->module);
    return stages_.emplace_back(vk_, stage, words, *use, buffer_.address()).info();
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
  std::deque<SwappedStage> stages_;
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
  const Owned<VkPipelineLayout> layout = buffer.pad_layout({}, 0);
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
