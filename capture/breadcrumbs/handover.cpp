#include "capture/breadcrumbs/handover.h"

#include <algorithm>

namespace shaderprobe::breadcrumbs {

using layer::check;

HandoverCommands::~HandoverCommands() {
  // Our fence is signalled just after the last one that the program waits for.
  constexpr uint64_t kPatience = 1'000'000'000;
  for (const Batch& batch : batches_) {
    if (batch.fenced &&
        gpu_.WaitForFences(gpu_.device, 1, &batch.fence.get(), VK_TRUE, kPatience) != VK_SUCCESS) {
      break;
    }
  }
}

std::span<const VkCommandBuffer> HandoverCommands::record(std::span<const Handover> handovers,
                                                          const Slot& progress) {
  Batch& batch = take_batch(handovers.front().family);
  while (batch.buffers.size() < handovers.size()) {
    batch.buffers.push_back(allocate(batch.pool.get()));
  }
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  for (size_t i = 0; i < handovers.size(); ++i) {
    VkCommandBuffer commands = batch.buffers[i];
    check(gpu_.BeginCommandBuffer(commands, &begin), "begin a command buffer");
    progress.mark_in_order(commands, Slot::kEnded, handovers[i].number);
    for (const Slot& slot : handovers[i].slots) slot.clear_in_order(commands);
    progress.mark_in_order(commands, Slot::kBegun, handovers[i].number);
    check(gpu_.EndCommandBuffer(commands), "end a command buffer");
  }
  return {batch.buffers.data(), handovers.size()};
}

void HandoverCommands::retire(VkQueue queue) {
  Batch& batch = batches_.back();
  batch.fenced = gpu_.QueueSubmit(queue, 0, nullptr, batch.fence.get()) == VK_SUCCESS;
}

HandoverCommands::Batch& HandoverCommands::take_batch(uint32_t family) {
  const auto oldest = std::ranges::find(batches_, true, &Batch::fenced);
  if (oldest != batches_.end() &&
      gpu_.GetFenceStatus(gpu_.device, oldest->fence.get()) == VK_SUCCESS) {
    std::rotate(oldest, oldest + 1, batches_.end());
    Batch& batch = batches_.back();
    batch.fenced = false;
    check(gpu_.ResetFences(gpu_.device, 1, &batch.fence.get()), "reset a fence");
    check(gpu_.ResetCommandPool(gpu_.device, batch.pool.get(), 0), "reset a command pool");
    return batch;
  }
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = family};
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  Batch batch;
  batch.pool = {gpu_.device, gpu_.CreateCommandPool, gpu_.DestroyCommandPool, pool,
                "create a pool"};
  batch.fence = {gpu_.device, gpu_.CreateFence, gpu_.DestroyFence, fence, "create a fence"};
  return batches_.emplace_back(std::move(batch));
}

VkCommandBuffer HandoverCommands::allocate(VkCommandPool pool) const {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(gpu_.AllocateCommandBuffers(gpu_.device, &info, &commands), "allocate a command buffer");
  if (gpu_.set_loader_data != nullptr) {
    check(gpu_.set_loader_data(gpu_.device, commands), "register a command buffer");
  }
  return commands;
}

}  // namespace shaderprobe::breadcrumbs
