#include "capture/layer/variants.h"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "capture/layer/device.h"
#include "capture/layer/swapped_stage.h"

namespace shaderprobe::layer {
namespace {

constexpr uint64_t kDroppedFlags =
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
    VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR |
    VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR |
    VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV | newer::kPipelineCaptureData |
    newer::kPipelineIndirectBindable;

Owned<VkPipelineLayout> create_layout(const DeviceFunctions& vk, const LayoutRecord& layout) {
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

template <class Info>
Owned<VkPipeline> create_pipeline(const DeviceFunctions& vk, const Info& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkResult result = VK_SUCCESS;
  if constexpr (std::is_same_v<Info, VkGraphicsPipelineCreateInfo>) {
    result = vk.CreateGraphicsPipelines(vk.handle, {}, 1, &info, nullptr, &pipeline);
  } else if constexpr (std::is_same_v<Info, VkComputePipelineCreateInfo>) {
    result = vk.CreateComputePipelines(vk.handle, {}, 1, &info, nullptr, &pipeline);
  } else {
    result = vk.CreateRayTracingPipelinesKHR(vk.handle, {}, {}, 1, &info, nullptr, &pipeline);
  }
  check(result, "create a probed pipeline");
  return {vk.handle, pipeline, vk.DestroyPipeline};
}

/// Those of its libraries count too.
uint32_t count_groups(const PipelineRecord& record) {
  uint32_t count = std::get<VkRayTracingPipelineCreateInfoKHR>(record.info->info).groupCount;
  for (const PipelinePointer& library : record.parts) count += count_groups(*library);
  return count;
}

class VariantBuilder {
 public:
  VariantBuilder(Device& device, const PipelineRecord& original, const std::vector<Swap>& swaps,
                 Route route, uint32_t slot)
      : device_(device),
        vk_(device.vk),
        original_(original),
        swaps_(swaps),
        address_(device.buffer().address() + VkDeviceAddress{slot} * 4),
        built_{route} {}

  BuiltVariant build(uint64_t added_flags = 0) {
    added_flags_ = added_flags;
    if (!original_.report.refusal.empty()) throw std::runtime_error(original_.report.refusal);
    if (original_.model != DescriptorModel::Heaps) pad_layout();
    if (!original_.info) {
      for (const PipelinePointer& shader : original_.parts) rebuild_shader(*shader);
      return std::move(built_);
    }
    built_.pipeline = rebuild(original_);
    if (std::holds_alternative<VkRayTracingPipelineCreateInfoKHR>(original_.info->info)) {
      built_.original_groups = group_handles(original_.handle);
      built_.groups = group_handles(built_.pipeline.get());
    }
    return std::move(built_);
  }

 private:
  void pad_layout() {
    if (!original_.layout) throw std::runtime_error("the pipeline's layout is not known");
    layout_ = *original_.layout;
    const auto add_set = [&](const auto& own) {
      layout_.sets.resize(built_.route.set, own.empty_layout());
      layout_.sets.push_back(own.set_layout());
    };
    if (built_.route.kind == Route::Kind::Set) add_set(device_.buffer());
    if (built_.route.kind == Route::Kind::DescriptorBuffer) add_set(device_.slot_descriptors());
    built_.layout = create_layout(vk_, layout_);
  }

  /// The program may have destroyed its own module, or given the code inline.
  const Words& code_of(const ShaderUse& use) const {
    for (const Swap& swap : swaps_) {
      if (swap.stage == use.stage &&
          (!traces_rays(use.stage) || original_.report.shaders.at(swap.shader).same_code(use))) {
        return swap.words;
      }
    }
    return device_.pipelines.code(use.module);
  }

  VkPipelineShaderStageCreateInfo swapped(const CreateInfo::StageInfo& stage) {
    std::optional<newer::BindingMapping> mapping;
    if (built_.route.kind == Route::Kind::PushData) {
      mapping = {.descriptorSet = built_.route.set};
      mapping->sourceData.pushAddressOffset = kOwnPushData;
    }
    return stages_.emplace_back(stage, address_, mapping).info;
  }

  /// Shaders that were linked are made apart, which Vulkan always allows.
  void rebuild_shader(const PipelineRecord& record) {
    auto info = std::get<newer::ShaderCreateInfo>(record.info->info);
    const VkPipelineShaderStageCreateInfo stage = swapped(record.info->stages[0]);
    const Words& code = code_of(record.own_shaders[0]);
    info.pNext = stage.pNext;
    info.flags &= ~(newer::kShaderLinkStage | newer::kShaderIndirectBindable);
    info.codeSize = code.size() * 4;
    info.pCode = code.data();
    info.pName = stage.pName;
    info.setLayoutCount = static_cast<uint32_t>(layout_.sets.size());
    info.pSetLayouts = layout_.sets.empty() ? nullptr : layout_.sets.data();
    info.pPushConstantRanges =
        layout_.push_constants.empty() ? nullptr : layout_.push_constants.data();
    info.pSpecializationInfo = stage.pSpecializationInfo;
    newer::Shader shader = nullptr;
    check(vk_.CreateShadersEXT(vk_.handle, 1, &info, nullptr, &shader), "create a probed shader");
    built_.shaders.emplace_back(vk_.handle, shader, vk_.DestroyShaderEXT);
  }

  /// Every library gets the whole pipeline's layout, which suits any way of linking them.
  Owned<VkPipeline> rebuild(const PipelineRecord& record) {
    std::vector<VkPipeline> libraries;
    for (const PipelinePointer& library : record.parts) {
      Owned<VkPipeline> rebuilt = rebuild(*library);
      libraries.push_back(built_.libraries.emplace_back(std::move(rebuilt)).get());
    }
    VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                          nullptr, static_cast<uint32_t>(libraries.size()),
                                          libraries.data()};
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (size_t i = 0; i < record.own_shaders.size(); ++i) {
      stages.emplace_back(swapped(record.info->stages[i])).module =
          modules_.emplace_back(create_module(vk_, code_of(record.own_shaders[i]))).get();
    }

    if (const auto* kept = std::get_if<VkComputePipelineCreateInfo>(&record.info->info)) {
      VkComputePipelineCreateInfo info = *kept;
      info.stage = stages.at(0);
      return create(record, info);
    }
    if (const auto* kept = std::get_if<VkGraphicsPipelineCreateInfo>(&record.info->info)) {
      VkGraphicsPipelineCreateInfo info = *kept;
      info.stageCount = static_cast<uint32_t>(stages.size());
      info.pStages = stages.data();
      if (!libraries.empty()) linked.pNext = std::exchange(info.pNext, &linked);
      return create(record, info);
    }
    auto info = std::get<VkRayTracingPipelineCreateInfoKHR>(record.info->info);
    info.pStages = stages.data();
    info.pLibraryInfo = libraries.empty() ? nullptr : &linked;
    // The only dynamic state is the stack size, and probes need more stack than the program sets.
    info.pDynamicState = nullptr;
    return create(record, info);
  }

  template <class Info>
  Owned<VkPipeline> create(const PipelineRecord& record, Info info) const {
    const newer::PipelineFlags2 wide{.pNext = info.pNext,
                                     .flags = (record.flags & ~kDroppedFlags) | added_flags_};
    if (record.info->has_wide_flags) info.pNext = &wide;
    info.flags = record.info->has_wide_flags ? 0 : static_cast<VkFlags>(wide.flags);
    info.layout = built_.layout.get();
    info.basePipelineHandle = VK_NULL_HANDLE;
    info.basePipelineIndex = -1;
    return create_pipeline(vk_, info);
  }

  Words group_handles(VkPipeline pipeline) const {
    const uint32_t count = count_groups(original_);
    Words handles(count * device_.context().limits.rays.shaderGroupHandleSize / 4);
    check(vk_.GetRayTracingShaderGroupHandlesKHR(vk_.handle, pipeline, 0, count, handles.size() * 4,
                                                 handles.data()),
          "get the handles of a pipeline's shader groups");
    return handles;
  }

  Device& device_;
  const DeviceFunctions& vk_;
  const PipelineRecord& original_;
  const std::vector<Swap>& swaps_;
  VkDeviceAddress address_;
  BuiltVariant built_;
  LayoutRecord layout_;
  uint64_t added_flags_ = 0;
  std::deque<SwappedStage> stages_;
  std::vector<Owned<VkShaderModule>> modules_;
};

}  // namespace

BuiltVariant build_variant(Device& device, const PipelineRecord& original,
                           const std::vector<Swap>& swaps, Route route, uint32_t slot) {
  return VariantBuilder(device, original, swaps, route, slot).build();
}

BuiltVariant build_for_statistics(Device& device, const PipelineRecord& original) {
  const std::vector<Swap> none;
  return VariantBuilder(device, original, none, {}, 0)
      .build(VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
}

OwnPipeline::OwnPipeline(const DeviceFunctions& vk, const RecordBuffer& buffer, const Words& shader,
                         VkDeviceAddress address)
    : layout(create_layout(vk, {.sets = {buffer.set_layout()}})) {
  const Owned<VkShaderModule> module = create_module(vk, shader);
  const std::array<VkSpecializationMapEntry, 2> halves = {{{0, 0, 4}, {1, 4, 4}}};
  const VkSpecializationInfo values{halves.size(), halves.data(), sizeof address, &address};
  const VkPipelineShaderStageCreateInfo stage{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .module = module.get(),
      .pName = "main",
      .pSpecializationInfo = &values};
  pipeline = create_pipeline(
      vk, VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = stage,
                                      .layout = layout.get()});
}

void OwnPipeline::run(const DeviceFunctions& vk, RecordBuffer& buffer) const {
  buffer.submit([&](VkCommandBuffer commands) {
    const uint32_t offset = 0;
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
    vk.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.get(), 0, 1,
                             &buffer.set(), 1, &offset);
    vk.CmdDispatch(commands, 1, 1, 1);
  });
}

Words run_job(const DeviceFunctions& vk, RecordBuffer& buffer, const Job& job) {
  buffer.prepare(job.buffer_words, 0, {});
  OwnPipeline(vk, buffer, job.shader).run(vk, buffer);
  return buffer.read({{0, job.buffer_words}});
}

}  // namespace shaderprobe::layer
