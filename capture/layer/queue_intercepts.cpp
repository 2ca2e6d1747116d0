#include <deque>

#include "capture/layer/intercepts.h"

namespace shaderprobe::layer {
namespace {

using F = DeviceFunctions;
using Buffers = std::vector<VkCommandBuffer>;

Buffers buffers_of(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount};
}

Buffers buffers_of(const VkSubmitInfo2& batch) {
  Buffers buffers;
  for (const auto& info : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount))
    buffers.push_back(info.commandBuffer);
  return buffers;
}

/// Holds the lists of batches whose command buffers have been changed.
class Lists {
 public:
  void replace(VkSubmitInfo& batch, Buffers buffers) {
    batch.commandBufferCount = static_cast<uint32_t>(buffers.size());
    batch.pCommandBuffers = handles_.emplace_back(std::move(buffers)).data();
    const auto* group = find_in_chain<VkDeviceGroupSubmitInfo>(
        batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    if (group != nullptr) throw std::runtime_error("submissions to device groups cannot be probed");
  }

  void replace(VkSubmitInfo2& batch, const Buffers& buffers) {
    std::vector<VkCommandBufferSubmitInfo>& infos = infos_.emplace_back();
    const VkCommandBufferSubmitInfo* own = batch.pCommandBufferInfos;
    const VkCommandBufferSubmitInfo* const end = own + batch.commandBufferInfoCount;
    for (VkCommandBuffer commands : buffers) {
      const bool is_own = own != end && own->commandBuffer == commands;
      infos.push_back(is_own
                          ? *own++
                          : VkCommandBufferSubmitInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                      nullptr, commands});
    }
    batch.commandBufferInfoCount = static_cast<uint32_t>(infos.size());
    batch.pCommandBufferInfos = infos.data();
  }

 private:
  std::deque<Buffers> handles_;
  std::deque<std::vector<VkCommandBufferSubmitInfo>> infos_;
};

template <auto Next, class Batch>
VkResult submit_live(Device& device, VkQueue queue, std::span<const Batch> own, VkFence fence) {
  Live& live = *device.live;
  std::vector<Batch> batches(own.begin(), own.end());
  Lists lists;
  std::unique_lock lock(device.mutex);
  const bool is_wanted = live.wants_submissions();
  const bool is_armed = is_wanted && live.attempt([&] {
    for (Batch& batch : batches) {
      const Buffers before = buffers_of(batch);
      if (Buffers after = live.arm(queue, before); after != before)
        lists.replace(batch, std::move(after));
    }
  });
  lock.unlock();
  const VkResult result = (device.vk.*Next)(queue, static_cast<uint32_t>(own.size()),
                                            is_armed ? batches.data() : own.data(), fence);
  lock.lock();
  live.attempt([&] {
    if (is_armed) live.follow(queue, result);
    // An empty submission only signals a fence.
    if (!own.empty()) live.submitted();
    live.deliver(lock, queue);
  });
  return result;
}

template <auto Next, class Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* batches,
                                      VkFence fence) {
  Device& device = device_of(queue);
  if (device.live) return submit_live<Next>(device, queue, std::span(batches, count), fence);
  const std::lock_guard lock(device.mutex);
  for (const Batch& batch : std::span(batches, count)) {
    for (VkCommandBuffer commands : buffers_of(batch)) device.submitted(commands);
  }
  return (device.vk.*Next)(queue, count, batches, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = device_of(queue);
  const VkResult result = device.vk.QueuePresentKHR(queue, info);
  if (!device.live) return result;
  std::unique_lock lock(device.mutex);
  device.live->presented();
  device.live->attempt([&] { device.live->deliver(lock, queue); });
  return result;
}

void note_queue(Device& device, VkQueue queue, uint32_t family) {
  const std::lock_guard lock(device.mutex);
  if (device.live) device.live->families[queue] = family;
}

VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, uint32_t family, uint32_t index,
                                     VkQueue* queue) {
  Device& device = device_of(handle);
  device.vk.GetDeviceQueue(handle, family, index, queue);
  note_queue(device, *queue, family);
}

VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice handle, const VkDeviceQueueInfo2* info,
                                      VkQueue* queue) {
  Device& device = device_of(handle);
  device.vk.GetDeviceQueue2(handle, info, queue);
  note_queue(device, *queue, info->queueFamilyIndex);
}

VKAPI_ATTR void VKAPI_CALL queue_label(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Device& device = device_of(queue);
  const std::lock_guard lock(device.mutex);
  device.see_label(label->pLabelName != nullptr ? label->pLabelName : "");
  device.vk.QueueInsertDebugUtilsLabelEXT(queue, label);
}

}  // namespace

std::span<const loader::Intercept> queue_intercepts() {
  static const std::vector<loader::Intercept> table = {
      {"vkGetDeviceQueue", &get_queue},
      {"vkGetDeviceQueue2", &get_queue2},
      {"vkQueueSubmit", &submit<&F::QueueSubmit, VkSubmitInfo>},
      {"vkQueueSubmit2", &submit<&F::QueueSubmit2, VkSubmitInfo2>},
      {"vkQueuePresent", &present},
      {"vkQueueInsertDebugUtilsLabel", &queue_label},
  };
  return table;
}

}  // namespace shaderprobe::layer
