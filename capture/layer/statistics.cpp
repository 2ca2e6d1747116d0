#include "capture/layer/statistics.h"

#include "capture/layer/device.h"
#include "capture/layer/stages.h"

namespace shaderprobe::layer {
namespace {

double value_of(const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return statistic.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      // NVIDIA leaves other bits in the high word of its sizes, none of which can reach 4 GiB.
      return static_cast<double>(std::string_view(statistic.name).ends_with(" Size")
                                     ? statistic.value.u64 & UINT32_MAX
                                     : statistic.value.u64);
    default:
      return statistic.value.f64;
  }
}

template <class Item, class Get, class Info>
std::vector<Item> enumerate(VkDevice device, Get get, const Info& info, VkStructureType type) {
  uint32_t count = 0;
  check(get(device, &info, &count, nullptr), "get a pipeline's statistics");
  std::vector<Item> items(count, {type});
  check(get(device, &info, &count, items.data()), "get a pipeline's statistics");
  return items;
}

}  // namespace

std::vector<Statistic> statistics_of(Device& device, const PipelineRecord& original) {
  if (!original.info) return {};
  const DeviceFunctions& vk = device.vk;
  const BuiltVariant built = build_for_statistics(device, original);
  const auto executables = enumerate<VkPipelineExecutablePropertiesKHR>(
      vk.handle, vk.GetPipelineExecutablePropertiesKHR,
      VkPipelineInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, built.pipeline.get()},
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
  std::vector<Statistic> found;
  for (uint32_t index = 0; index < executables.size(); ++index) {
    const VkPipelineExecutableInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                           built.pipeline.get(), index};
    for (const auto& each : enumerate<VkPipelineExecutableStatisticKHR>(
             vk.handle, vk.GetPipelineExecutableStatisticsKHR, info,
             VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR))
      found.push_back(
          {stage_mask(executables[index].stages), each.name, each.description, value_of(each)});
  }
  return found;
}

}  // namespace shaderprobe::layer
