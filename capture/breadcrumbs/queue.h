#pragma once

#include "capture/breadcrumbs/handover.h"
#include "capture/breadcrumbs/options.h"
#include "capture/breadcrumbs/recording.h"

namespace shaderprobe::breadcrumbs {

/// One execution of a primary command buffer.
struct Run {
  /// Null if it was recorded without us.
  RecordingRef recording;
  /// Counts the runs of its queue from 1.
  uint64_t number = 0;
  /// The queue's latest handover before it, or 0.
  uint32_t handover = 0;
  uint64_t frame = 0;
};

struct Progress {
  uint32_t begun = 0;
  uint32_t ended = 0;

  bool operator==(const Progress&) const = default;
};

/// What the markers say of a run.
struct Reading {
  /// Finished or not started as a whole, or else kUnknown.
  State whole = State::kUnknown;
  /// Of the recordings whose markers are sound and belong to this run.
  std::unordered_map<const MarkedRecording*, Progress> progress;

  bool operator==(const Reading&) const = default;
};

/// Follows the runs of one queue. The timeline's lock guards it, except where it says otherwise.
struct Queue {
  using Clock = std::chrono::steady_clock;

  Queue(const Gpu& gpu, VkQueue queue, uint32_t position)
      : handle(queue), index(position), handover_commands(gpu) {}

  /// Numbers the run and clears its markers. Adds those that the device must clear to `handover`,
  /// which is null if no command buffer can be put before this one.
  void admit(Run& run, Handover* handover);
  /// Forgets the runs from `first` on, which the driver refused.
  void withdraw(uint64_t first, uint32_t earlier_handovers);
  /// Notes the runs that have finished.
  void settle();
  Reading read(const Run& run) const;
  /// True once for each stall: when it has been busy, and its markers still, for `limit`.
  bool stalled(Clock::time_point now, std::chrono::duration<double> limit);

  const VkQueue handle;
  /// In the order of first use.
  const uint32_t index;
  /// Where the handovers write. Set, like the command buffers, by the thread that submits.
  Slot progress;
  HandoverCommands handover_commands;
  uint32_t handovers = 0;
  uint64_t runs = 0;
  /// All runs up to this one have finished.
  uint64_t finished = 0;
  /// The runs that we wait for.
  std::deque<Run> pending;

  std::vector<std::string> open_labels;
  /// Since the last submission, and the latest of all.
  std::vector<std::string> inserted_labels;
  std::optional<std::string> last_label;
  /// The debug labels that its command buffers have left open for the next.
  std::vector<std::string> command_labels;

 private:
  struct Watch {
    uint64_t run = 0;
    std::vector<Reading> readings;
    Clock::time_point since;
    bool reported = false;
  };

  Watch watch_;
};

}  // namespace shaderprobe::breadcrumbs
