#pragma once

#include <list>

#include "capture/breadcrumbs/queue.h"

namespace shaderprobe::breadcrumbs {

/// One call of vkQueueSubmit, with all its batches.
struct Submission {
  struct Part {
    VkCommandBuffer handle = VK_NULL_HANDLE;
    std::string name;
    /// Whether its batch can take another command buffer.
    bool extensible = true;
    Run run;
    /// The debug labels that earlier command buffers left open.
    std::vector<std::string> labels;
    /// Only in a snapshot.
    Reading reading;
  };

  std::vector<Part> parts;
  /// Counts the device's submissions from 0.
  uint64_t number = 0;
  uint64_t frame = 0;
  Queue* queue = nullptr;
  std::vector<std::string> open_labels;
  std::vector<std::string> inserted_labels;
  std::optional<std::string> last_label;
};

struct Snapshot {
  std::vector<Submission> submissions;
  /// Finished submissions that were dropped early because their frames held so many.
  uint64_t dropped = 0;
};

/// The recent submissions of a device. Thread-safe. It never calls the driver while it holds its
/// lock, so a report can be made whichever thread is stuck there.
class Timeline {
 public:
  /// What the submitting thread needs to carry out a submission, or to take it back.
  struct Ticket {
    Queue* queue = nullptr;
    uint64_t submission = 0;
    uint64_t first_run = 0;
    uint32_t earlier_handovers = 0;
    std::vector<Handover> handovers;
  };

  Timeline(const Gpu& gpu, MarkerMemory& memory, const Options& options)
      : gpu_(gpu), memory_(memory), options_(options), awaited_frame_(options.frame) {}

  /// Call it before the driver sees the command buffers.
  Ticket admit(VkQueue handle, std::vector<Submission::Part> parts);
  /// For a submission that will not run. Returns its parts.
  std::vector<Submission::Part> withdraw(const Ticket& ticket);
  void end_frame();

  void begin_label(VkQueue handle, const char* name);
  void end_label(VkQueue handle);
  void insert_label(VkQueue handle, const char* name);

  Snapshot snapshot();
  /// The history up to the frame that the options ask for, once, when that has finished.
  std::optional<Snapshot> take_awaited_frame();
  /// The index of a queue that has just reached the time-out.
  std::optional<uint32_t> find_stall();

 private:
  Queue& queue(VkQueue handle);
  Queue& prepare_queue(VkQueue handle);
  /// Returns the oldest frame that has not ended or has work pending.
  uint64_t settle();
  void prune();
  Snapshot read_until(uint64_t last_frame) const;

  const Gpu& gpu_;
  MarkerMemory& memory_;
  const Options& options_;
  std::mutex mutex_;
  std::list<Queue> queues_;
  std::deque<Submission> submissions_;
  std::optional<uint64_t> awaited_frame_;
  uint64_t frame_ = 0;
  uint64_t submission_count_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace shaderprobe::breadcrumbs
