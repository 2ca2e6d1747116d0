#pragma once

#include <deque>
#include <span>

#include "capture/breadcrumbs/markers.h"

namespace shaderprobe::breadcrumbs {

/// Passes slots from a run that may still be pending to a later run on the same queue.
///
/// The host cannot clear such slots, so a command buffer of ours does it between the two. It first
/// writes its number to the queue's kEnded, which says that all earlier runs have finished, and
/// last to the queue's kBegun, which says that the slots now speak of the later run.
struct Handover {
  /// The index in its submission of the command buffer that it goes before.
  size_t before = 0;
  uint32_t number = 0;
  uint32_t family = 0;
  std::vector<Slot> slots;
};

/// The command buffers of one queue's handovers. Whoever may submit to the queue may use it.
class HandoverCommands {
 public:
  explicit HandoverCommands(const Gpu& gpu) : gpu_(gpu) {}
  HandoverCommands(const HandoverCommands&) = delete;
  ~HandoverCommands();

  /// One for each handover, valid until `retire`. Throws std::runtime_error.
  std::span<const VkCommandBuffer> record(std::span<const Handover> handovers,
                                          const Slot& progress);
  /// Call it once they are submitted, so that they are reused when they have run.
  void retire(VkQueue queue);

 private:
  struct Batch {
    layer::Owned<VkCommandPool> pool;
    layer::Owned<VkFence> fence;
    std::vector<VkCommandBuffer> buffers;
    bool fenced = false;
  };

  Batch& take_batch(uint32_t family);
  VkCommandBuffer allocate(VkCommandPool pool) const;

  const Gpu& gpu_;
  /// Oldest first.
  std::deque<Batch> batches_;
};

}  // namespace shaderprobe::breadcrumbs
