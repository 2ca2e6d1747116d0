// Submissions: the timeline learns of them, and handovers are put between their command buffers.

#include "capture/breadcrumbs/tracker.h"

namespace shaderprobe::breadcrumbs {
namespace {

// The two forms of a batch, behind one set of names.

std::span<const VkCommandBuffer> items(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.commandBufferCount};
}

std::span<const VkCommandBufferSubmitInfo> items(const VkSubmitInfo2& batch) {
  return {batch.pCommandBufferInfos, batch.commandBufferInfoCount};
}

void set_items(VkSubmitInfo& batch, std::span<const VkCommandBuffer> list) {
  batch.pCommandBuffers = list.data();
  batch.commandBufferCount = list.size();
}

void set_items(VkSubmitInfo2& batch, std::span<const VkCommandBufferSubmitInfo> list) {
  batch.pCommandBufferInfos = list.data();
  batch.commandBufferInfoCount = list.size();
}

VkCommandBuffer handle_of(VkCommandBuffer item) {
  return item;
}

VkCommandBuffer handle_of(const VkCommandBufferSubmitInfo& item) {
  return item.commandBuffer;
}

VkCommandBuffer item_like(VkCommandBuffer, VkCommandBuffer commands) {
  return commands;
}

VkCommandBufferSubmitInfo item_like(const VkCommandBufferSubmitInfo& item,
                                    VkCommandBuffer commands) {
  return {item.sType, nullptr, commands, item.deviceMask};
}

/// A device group's masks are listed by command buffer, in a chain that we cannot copy.
bool extensible(const VkSubmitInfo& batch) {
  return layer::find_in_chain<VkDeviceGroupSubmitInfo>(
             batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) == nullptr;
}

bool extensible(const VkSubmitInfo2&) {
  return true;
}

/// A copy of some batches, with each handover's command buffer in its place.
template <class Batch>
class Extended {
 public:
  Extended(std::span<const Batch> batches, std::span<const Handover> handovers,
           std::span<const VkCommandBuffer> commands)
      : batches_(batches.begin(), batches.end()), lists_(batches.size()) {
    size_t index = 0;
    size_t next = 0;
    for (size_t i = 0; i < batches.size(); ++i) {
      for (const Item& item : items(batches[i])) {
        if (next < handovers.size() && handovers[next].before == index) {
          lists_[i].push_back(item_like(item, commands[next++]));
        }
        lists_[i].push_back(item);
        ++index;
      }
      set_items(batches_[i], lists_[i]);
    }
  }

  const Batch* data() const { return batches_.data(); }

 private:
  using Item = typename decltype(items(Batch{}))::value_type;

  std::vector<Batch> batches_;
  std::vector<std::vector<Item>> lists_;
};

/// Empty if there are no handovers, or no memory for them.
std::span<const VkCommandBuffer> record_handovers(const Timeline::Ticket& ticket) {
  if (ticket.handovers.empty()) return {};
  try {
    return ticket.queue->handover_commands.record(ticket.handovers, ticket.queue->progress);
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

template <class Batch, class Submit>
VkResult Tracker::submit_with(Submit call, VkQueue queue, std::span<const Batch> batches,
                              VkFence fence) {
  std::vector<Submission::Part> parts;
  for (const Batch& batch : batches) {
    for (const auto& item : items(batch)) {
      VkCommandBuffer handle = handle_of(item);
      parts.push_back({handle,
                       objects_.name(VK_OBJECT_TYPE_COMMAND_BUFFER, number_of(handle)),
                       extensible(batch),
                       {sealed_recording(handle)}});
    }
  }
  if (parts.empty()) return call(queue, batches.size(), batches.data(), fence);

  Timeline::Ticket ticket = timeline_.admit(queue, std::move(parts));
  const std::span<const VkCommandBuffer> commands = record_handovers(ticket);
  if (commands.size() != ticket.handovers.size()) {
    // Withdrawing makes the recordings contested, so that they need no handover.
    ticket = timeline_.admit(queue, timeline_.withdraw(ticket));
  }
  VkResult result = VK_SUCCESS;
  if (commands.empty()) {
    result = call(queue, batches.size(), batches.data(), fence);
  } else {
    result =
        call(queue, batches.size(), Extended(batches, ticket.handovers, commands).data(), fence);
    ticket.queue->handover_commands.retire(queue);
  }
  // After any other failure Vulkan promises that nothing was submitted.
  if (result < 0 && result != VK_ERROR_DEVICE_LOST) timeline_.withdraw(ticket);
  return result;
}

VkResult Tracker::submit(VkQueue queue, std::span<const VkSubmitInfo> batches, VkFence fence) {
  return observe(submit_with(gpu_.QueueSubmit, queue, batches, fence), "vkQueueSubmit");
}

VkResult Tracker::submit(VkQueue queue, std::span<const VkSubmitInfo2> batches, VkFence fence) {
  // The extension's name comes first: drivers also hand out core names of versions not in use.
  const auto call = gpu_.QueueSubmit2KHR != nullptr ? gpu_.QueueSubmit2KHR : gpu_.QueueSubmit2;
  if (call == nullptr) return VK_ERROR_FEATURE_NOT_PRESENT;
  return observe(submit_with(call, queue, batches, fence), "vkQueueSubmit2");
}

}  // namespace shaderprobe::breadcrumbs
