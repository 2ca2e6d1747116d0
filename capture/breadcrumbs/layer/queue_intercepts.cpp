// Submissions, frames, queue labels, and the calls that may tell of a lost device.

#include "capture/breadcrumbs/layer/device.h"

namespace shaderprobe::breadcrumbs {
namespace {

template <auto kNext, Name kName, class Handle, class... Arguments>
VKAPI_ATTR VkResult VKAPI_CALL observed(Handle handle, Arguments... arguments) {
  Device& device = device_of(handle);
  return device.tracker->observe((device.next.*kNext)(handle, arguments...), kName.text.data());
}

template <class Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* batches,
                                      VkFence fence) {
  return device_of(queue).tracker->submit(queue, std::span(batches, count), fence);
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = device_of(queue);
  device.tracker->timeline().end_frame();
  return device.tracker->observe(device.next.QueuePresentKHR(queue, info), "vkQueuePresentKHR");
}

VKAPI_ATTR void VKAPI_CALL begin_queue_label(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Device& device = device_of(queue);
  device.tracker->timeline().begin_label(queue, label->pLabelName);
  if (const auto next = device.next.QueueBeginDebugUtilsLabelEXT) next(queue, label);
}

VKAPI_ATTR void VKAPI_CALL end_queue_label(VkQueue queue) {
  Device& device = device_of(queue);
  device.tracker->timeline().end_label(queue);
  if (const auto next = device.next.QueueEndDebugUtilsLabelEXT) next(queue);
}

VKAPI_ATTR void VKAPI_CALL insert_queue_label(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Device& device = device_of(queue);
  device.tracker->timeline().insert_label(queue, label->pLabelName);
  if (const auto next = device.next.QueueInsertDebugUtilsLabelEXT) next(queue, label);
}

}  // namespace

std::span<const loader::Intercept> queue_intercepts() {
#define SHADERPROBE_OBSERVED(name) SHADERPROBE_INTERCEPT(name, observed),
  static const auto table =
      std::to_array<loader::Intercept>({{"vkQueueSubmit", submit<VkSubmitInfo>},
                                        {"vkQueueSubmit2", submit<VkSubmitInfo2>},
                                        {"vkQueueSubmit2KHR", submit<VkSubmitInfo2>},
                                        {"vkQueuePresentKHR", present},
                                        {"vkQueueBeginDebugUtilsLabelEXT", begin_queue_label},
                                        {"vkQueueEndDebugUtilsLabelEXT", end_queue_label},
                                        {"vkQueueInsertDebugUtilsLabelEXT", insert_queue_label},
                                        SHADERPROBE_OBSERVED_FUNCTIONS(SHADERPROBE_OBSERVED)});
#undef SHADERPROBE_OBSERVED
  return table;
}

}  // namespace shaderprobe::breadcrumbs
