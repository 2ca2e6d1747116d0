#include "capture/layer/live_pipelines.h"

#include <algorithm>
#include <deque>

#include "capture/layer/swapped_stage.h"

namespace shaderprobe::layer {
namespace {

using Graphics = VkGraphicsPipelineCreateInfo;
using Compute = VkComputePipelineCreateInfo;
using Rays = VkRayTracingPipelineCreateInfoKHR;
using Stages = std::vector<VkPipelineShaderStageCreateInfo>;

/// VK_KHR_maintenance5's flags, which take the place of the create info's own.
struct WideFlags {
  VkStructureType type;
  const void* next;
  uint64_t flags;
};
constexpr auto kWideFlagsType = static_cast<VkStructureType>(1000470005);

template <class Info>
bool has_flag(const Info& info, VkPipelineCreateFlags flag) {
  const auto* wide = find_in_chain<WideFlags>(info.pNext, kWideFlagsType);
  return ((wide != nullptr ? wide->flags : info.flags) & flag) != 0;
}

VkGraphicsPipelineLibraryFlagsEXT parts_of(const Graphics& info) {
  const auto* parts = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (parts != nullptr) return parts->flags;
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const bool links = linked != nullptr && linked->libraryCount > 0;
  return links || has_flag(info, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) ? 0 : ~0U;
}

/// Vulkan lets a program leave pointers dangling to state that the pipeline has no use for.
Graphics without_ignored_state(Graphics info, const Target& target) {
  const auto has = [parts = parts_of(info)](VkFlags part) { return (parts & part) != 0; };
  const bool shades = has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
  const bool writes = has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT);
  const bool discards = has(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) &&
                        !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
                        info.pRasterizationState->rasterizerDiscardEnable == VK_TRUE;
  const bool may_have_depth = target.has_depth || (info.renderPass == VK_NULL_HANDLE && !writes);
  if (discards || !shades || !may_have_depth) info.pDepthStencilState = nullptr;
  if (discards || (!shades && !writes)) info.pMultisampleState = nullptr;
  return info;
}

template <class Info>
PipelineRecord describe(Device& device, const Info& info, NewPipeline& notice) {
  PipelineRecord record = device.pipelines.describe(info);
  notice.report = record.report;
  return record;
}

PipelineRecord describe(Device& device, const Graphics& original, NewPipeline& notice) {
  notice.target = device.targets.of(original);
  const Graphics info = without_ignored_state(original, notice.target);
  PipelineRecord record = device.pipelines.describe(info);
  notice.report = record.report;
  notice.report.alpha_to_coverage |=
      info.pMultisampleState == nullptr ||
      is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);
  notice.target.has_depth |= info.pDepthStencilState != nullptr;
  notice.depth = {record.depth.test.value_or(true), record.depth.write.value_or(true),
                  record.depth.stencil.value_or(true)};
  return record;
}

/// A pipeline's create info with probed shaders, and all that it points to.
template <class Info>
class ProbedInfo {
 public:
  ProbedInfo(Device& device, const Info& original) : device_(device), info_(original) {
    if constexpr (std::is_same_v<Info, Compute>) {
      stages_ = {info_.stage};
    } else {
      stages_.assign(info_.pStages, info_.pStages + info_.stageCount);
    }
  }

  const Info& get() const { return info_; }

  PipelineRecord prepare() {
    NewPipeline notice;
    PipelineRecord record = describe(device_, info_, notice);
    notice.report.shaders.resize(stages_.size());
    if (!record.layout) return record;
    swap(record, device_.live->probes_for(notice));
    // All parts of a linked pipeline must agree on the layout, whichever of them have probes.
    const bool is_part =
        has_flag(info_, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) || !record.libraries.empty();
    if ((record.is_probed || is_part) && record.report.free_set != kNoSet &&
        info_.layout != VK_NULL_HANDLE) {
      info_.layout = record.layout->padded->get();
    }
    return record;
  }

 private:
  void swap(PipelineRecord& record, const std::vector<Words>& probed) {
    if (std::ranges::all_of(probed, &Words::empty)) return;
    record.is_probed = true;
    const uint32_t slot = record.report.free_set == kNoSet ? device_.live->take_slot() : 0;
    const VkDeviceAddress address = device_.buffer().address() + VkDeviceAddress{slot} * 4;
    for (size_t i = 0; i < stages_.size(); ++i) {
      if (probed.at(i).empty()) continue;
      record.report.shaders[i].slot = slot;
      stages_[i] =
          swapped_
              .emplace_back(device_.vk, stages_[i], probed[i], record.report.shaders[i], address)
              .info();
    }
    if constexpr (std::is_same_v<Info, Compute>) {
      info_.stage = stages_[0];
    } else {
      info_.pStages = stages_.data();
    }
  }

  Device& device_;
  Info info_;
  Stages stages_;
  std::deque<SwappedStage> swapped_;
};

template <class Info>
VkResult create_one(Device& device, const Info& info, VkPipeline* pipeline,
                    const PipelineMaker<Info>& make) {
  ProbedInfo<Info> probed(device, info);
  PipelineRecord record;
  std::unique_lock lock(device.mutex);
  const bool is_prepared = device.live->attempt([&] { record = probed.prepare(); });
  lock.unlock();
  const VkResult result = make(is_prepared ? probed.get() : info, pipeline);
  lock.lock();
  const bool is_probed = record.is_probed;
  if (result == VK_SUCCESS) device.pipelines.add(*pipeline, std::move(record));
  if (result >= 0 || !is_probed) return result;
  device.live->attempt([&] { check(result, "create a probed pipeline"); });
  return make(info, pipeline);
}

}  // namespace

template <class Info>
VkResult create_probed_pipelines(Device& device, std::span<const Info> infos, VkPipeline* pipelines,
                                 const PipelineMaker<Info>& make) {
  std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  VkResult worst = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    Info info = infos[i];
    if (has_flag(info, VK_PIPELINE_CREATE_DERIVATIVE_BIT) && info.basePipelineIndex >= 0) {
      info.basePipelineHandle = pipelines[std::exchange(info.basePipelineIndex, -1)];
    }
    const VkResult result = create_one(device, info, &pipelines[i], make);
    if (result == VK_SUCCESS) continue;
    if (worst >= 0) worst = result;
    if (has_flag(info, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)) break;
  }
  return worst;
}

template VkResult create_probed_pipelines(Device&, std::span<const Graphics>, VkPipeline*,
                                          const PipelineMaker<Graphics>&);
template VkResult create_probed_pipelines(Device&, std::span<const Compute>, VkPipeline*,
                                          const PipelineMaker<Compute>&);
template VkResult create_probed_pipelines(Device&, std::span<const Rays>, VkPipeline*,
                                          const PipelineMaker<Rays>&);

}  // namespace shaderprobe::layer
