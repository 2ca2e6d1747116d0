// A layer that plays a lost device. Once work has been submitted after the first pipeline with a
// record buffer was bound, and has run, every wait, submission and mapping fails.

#include <atomic>

#include "tests/support/mock_layer.h"

namespace shaderprobe::mock {
namespace {

std::atomic<bool> probing, lost;

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, uint32_t first, uint32_t count,
                                     const VkDescriptorSet* sets, uint32_t offset_count,
                                     const uint32_t* offsets) {
  if (first == 7) probing = true;
  next<PFN_vkCmdBindDescriptorSets>("vkCmdBindDescriptorSets")(commands, point, layout, first,
                                                               count, sets, offset_count, offsets);
}

VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                      VkFence fence) {
  if (lost) return VK_ERROR_DEVICE_LOST;
  const VkResult result = next<PFN_vkQueueSubmit>("vkQueueSubmit")(queue, count, batches, fence);
  if (probing) next<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(queue);
  lost = probing.load();
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice handle) {
  return lost ? VK_ERROR_DEVICE_LOST : next<PFN_vkDeviceWaitIdle>("vkDeviceWaitIdle")(handle);
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue) {
  return lost ? VK_ERROR_DEVICE_LOST : next<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(queue);
}

VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                                   VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
  return lost ? VK_ERROR_MEMORY_MAP_FAILED
              : next<PFN_vkMapMemory>("vkMapMemory")(handle, memory, offset, size, flags, data);
}

}  // namespace

std::span<const loader::Intercept> intercepts() {
  static const std::array<loader::Intercept, 5> table{{{"vkCmdBindDescriptorSets", bind_sets},
                                                       {"vkQueueSubmit", submit},
                                                       {"vkDeviceWaitIdle", wait_for_device},
                                                       {"vkQueueWaitIdle", wait_for_queue},
                                                       {"vkMapMemory", map}}};
  return table;
}

VkDeviceCreateInfo adjusted(const VkDeviceCreateInfo& info) {
  return info;
}

}  // namespace shaderprobe::mock

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  using namespace shaderprobe;
  return loader::negotiate(interface, mock::instance_function, mock::device_function);
}
