#include "capture/breadcrumbs/timeline.h"

#include <algorithm>
#include <limits>

namespace shaderprobe::breadcrumbs {
namespace {

/// These bound our memory in a program that never ends a frame, or never ends its labels.
constexpr size_t kSubmissionsPerFrame = 256;
constexpr size_t kLabels = 32;

void push_label(std::vector<std::string>& labels, const char* name) {
  if (labels.size() == kLabels) labels.erase(labels.begin());
  labels.emplace_back(name != nullptr ? name : "");
}

void follow_labels(const MarkedRecording& recording, std::vector<std::string>& open) {
  for (const uint32_t step : recording.label_steps()) {
    const Entry& entry = recording.entries()[step - 1];
    if (entry.role == Entry::kOpen) {
      push_label(open, recording.text(entry.name));
    } else if (!open.empty()) {
      open.pop_back();
    }
  }
}

bool is_pending(const Submission& submission) {
  const std::deque<Run>& pending = submission.queue->pending;
  return !pending.empty() && pending.front().number <= submission.parts.back().run.number;
}

}  // namespace

Queue& Timeline::queue(VkQueue handle) {
  const auto found = std::ranges::find(queues_, handle, &Queue::handle);
  return found != queues_.end() ? *found : queues_.emplace_back(gpu_, handle, queues_.size());
}

Queue& Timeline::prepare_queue(VkQueue handle) {
  std::unique_lock lock(mutex_);
  Queue& found = queue(handle);
  if (found.progress) return found;
  lock.unlock();
  const Slot slot = memory_.allocate();
  lock.lock();
  found.progress = slot;
  return found;
}

Timeline::Ticket Timeline::admit(VkQueue handle, std::vector<Submission::Part> parts) {
  Queue& target = prepare_queue(handle);
  const std::lock_guard lock(mutex_);
  prune();
  Ticket ticket{&target, submission_count_++, target.runs + 1, target.handovers};
  bool suspended = false;
  for (size_t i = 0; i < parts.size(); ++i) {
    Submission::Part& part = parts[i];
    Handover handover{.before = i};
    part.run.frame = frame_;
    target.admit(part.run, part.extensible && !suspended && target.progress ? &handover : nullptr);
    if (!handover.slots.empty()) ticket.handovers.push_back(std::move(handover));
    part.labels = target.command_labels;
    if (const RecordingRef& recording = part.run.recording) {
      follow_labels(*recording, target.command_labels);
      if (recording->has_work()) suspended = recording->place() == Place::kSuspended;
    }
  }
  submissions_.push_back({std::move(parts), ticket.submission, frame_, &target, target.open_labels,
                          std::exchange(target.inserted_labels, {}), target.last_label});
  if (options_.submissions_are_frames) ++frame_;
  return ticket;
}

std::vector<Submission::Part> Timeline::withdraw(const Ticket& ticket) {
  const std::lock_guard lock(mutex_);
  ticket.queue->withdraw(ticket.first_run, ticket.earlier_handovers);
  const auto found = std::ranges::find(submissions_, ticket.submission, &Submission::number);
  if (found == submissions_.end()) return {};
  std::vector<Submission::Part> parts = std::move(found->parts);
  ticket.queue->command_labels = parts.front().labels;
  submissions_.erase(found);
  return parts;
}

void Timeline::end_frame() {
  const std::lock_guard lock(mutex_);
  if (!options_.submissions_are_frames) ++frame_;
}

void Timeline::begin_label(VkQueue handle, const char* name) {
  const std::lock_guard lock(mutex_);
  push_label(queue(handle).open_labels, name);
}

void Timeline::end_label(VkQueue handle) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string>& labels = queue(handle).open_labels;
  if (!labels.empty()) labels.pop_back();
}

void Timeline::insert_label(VkQueue handle, const char* name) {
  const std::lock_guard lock(mutex_);
  Queue& target = queue(handle);
  push_label(target.inserted_labels, name);
  target.last_label = target.inserted_labels.back();
}

uint64_t Timeline::settle() {
  uint64_t oldest = frame_;
  for (Queue& one : queues_) {
    one.settle();
    if (!one.pending.empty()) oldest = std::min(oldest, one.pending.front().frame);
  }
  return oldest;
}

/// History counts back from the oldest frame that is still of interest, however far the host has
/// run ahead of the device.
void Timeline::prune() {
  const uint64_t anchor = std::min(settle(), awaited_frame_.value_or(frame_));
  while (!submissions_.empty() && submissions_.front().frame + options_.history <= anchor) {
    submissions_.pop_front();
  }
  while (submissions_.size() >= kSubmissionsPerFrame * options_.history &&
         !is_pending(submissions_.front())) {
    submissions_.pop_front();
    ++dropped_;
  }
}

Snapshot Timeline::read_until(uint64_t last_frame) const {
  Snapshot snapshot{.dropped = dropped_};
  for (const Submission& submission : submissions_) {
    if (submission.frame > last_frame) break;
    for (Submission::Part& part : snapshot.submissions.emplace_back(submission).parts) {
      part.reading = submission.queue->read(part.run);
    }
  }
  return snapshot;
}

Snapshot Timeline::snapshot() {
  const std::lock_guard lock(mutex_);
  const uint64_t oldest = settle();
  Snapshot snapshot = read_until(std::numeric_limits<uint64_t>::max());
  if (snapshot.submissions.empty()) return snapshot;
  const uint64_t anchor = std::min(oldest, snapshot.submissions.back().frame);
  std::erase_if(snapshot.submissions,
                [&](const Submission& one) { return one.frame + options_.history <= anchor; });
  return snapshot;
}

std::optional<Snapshot> Timeline::take_awaited_frame() {
  const std::lock_guard lock(mutex_);
  if (!awaited_frame_) return std::nullopt;
  const uint64_t frame = *awaited_frame_;
  if (settle() <= frame) return std::nullopt;
  prune();
  awaited_frame_.reset();
  return read_until(frame);
}

std::optional<uint32_t> Timeline::find_stall() {
  const std::lock_guard lock(mutex_);
  settle();
  const Queue::Clock::time_point now = Queue::Clock::now();
  std::optional<uint32_t> found;
  // All are asked, so that queues that stall together make one report.
  for (Queue& one : queues_) {
    if (one.stalled(now, options_.timeout) && !found) found = one.index;
  }
  return found;
}

}  // namespace shaderprobe::breadcrumbs
