#include "capture/breadcrumbs/queue.h"

#include <algorithm>

namespace shaderprobe::breadcrumbs {
namespace {

bool readable(const MarkedRecording& recording) {
  return recording.has_markers() && !recording.use.contested && recording.slot().intact();
}

/// Whether the run's own markers will say when it has finished.
bool watchable(const Run& run) {
  return readable(*run.recording) && run.recording->last_step() != 0;
}

/// `between` runs after the first counter is read and before the second. What is in flight by the
/// result was so for all of that time, even on a device that is still working.
template <class Action>
void read_slot(const MarkedRecording& recording, Reading& reading, const Action& between) {
  const bool usable = readable(recording);
  Progress progress;
  if (usable) progress.begun = recording.slot().read(Slot::kBegun);
  between();
  if (!usable) return;
  progress.ended = recording.slot().read(Slot::kEnded);
  if (std::max(progress.begun, progress.ended) <= recording.entries().size()) {
    reading.progress[&recording] = progress;
  }
}

void read_recordings(const MarkedRecording& primary, Reading& reading) {
  read_slot(primary, reading, [&] {
    for (const auto& [secondary, repeated] : primary.executed()) {
      if (!repeated) read_slot(*secondary, reading, [] {});
    }
  });
  // Without the primary's markers we cannot tell which of a secondary's runs its slot speaks of.
  if (primary.has_markers() && !reading.progress.contains(&primary)) reading.progress.clear();
}

template <class Action>
void for_each_marked(MarkedRecording& primary, const Action& action) {
  if (primary.has_markers()) action(primary);
  for (const auto& [secondary, repeated] : primary.executed()) {
    if (secondary->has_markers()) action(*secondary);
  }
}

}  // namespace

void Queue::admit(Run& run, Handover* handover) {
  run.number = ++runs;
  if (run.recording) {
    for_each_marked(*run.recording, [&](MarkedRecording& recording) {
      MarkedRecording::Use& use = recording.use;
      if (use.contested) return;
      if (use.queue == nullptr || use.run <= use.queue->finished) {
        recording.slot().clear();
      } else if (use.queue == this && handover != nullptr) {
        handover->slots.push_back(recording.slot());
      } else {
        use.contested = true;
      }
      use.queue = this;
      use.run = run.number;
    });
  }
  if (handover != nullptr && !handover->slots.empty()) {
    handover->number = ++handovers;
    handover->family = run.recording->family();
  }
  run.handover = handovers;
  if (run.recording && run.recording->has_work()) pending.push_back(run);
}

void Queue::withdraw(uint64_t first, uint32_t earlier_handovers) {
  for (; !pending.empty() && pending.back().number >= first; pending.pop_back()) {
    // Their `use` no longer names the run that wrote them last.
    for_each_marked(*pending.back().recording,
                    [](MarkedRecording& one) { one.use.contested = true; });
  }
  handovers = earlier_handovers;
}

void Queue::settle() {
  while (true) {
    const auto next = std::ranges::find_if(pending, watchable);
    if (next == pending.end()) return pending.clear();
    const Reading reading = read(*next);
    const auto own = reading.progress.find(next->recording.get());
    // An end marker waits for all that came before it on the queue.
    if (own != reading.progress.end() && own->second.ended > 0) finished = next->number - 1;
    if (reading.whole != State::kFinished) return;
    finished = next->number;
    pending.erase(pending.begin(), next + 1);
  }
}

Reading Queue::read(const Run& run) const {
  if (run.number <= finished) return {State::kFinished};
  if (handovers > 0 && !progress.intact()) return {};
  // The order of these reads is the reverse of the order in which a handover writes.
  if (run.handover > 0 && progress.read(Slot::kBegun) < run.handover) return {State::kNotStarted};
  Reading reading;
  if (run.recording) read_recordings(*run.recording, reading);
  if (handovers > 0 && progress.read(Slot::kEnded) > run.handover) return {State::kFinished};
  const auto own = reading.progress.find(run.recording.get());
  if (own != reading.progress.end() && run.recording->last_step() != 0 &&
      own->second.ended == run.recording->last_step()) {
    return {State::kFinished};
  }
  return reading;
}

bool Queue::stalled(Clock::time_point now, std::chrono::duration<double> limit) {
  if (pending.empty()) return false;
  Watch seen{.run = pending.front().number, .since = now};
  for (const Run& run : pending) {
    seen.readings.push_back(read(run));
    if (watchable(run)) break;
  }
  if (seen.run != watch_.run || seen.readings != watch_.readings) watch_ = std::move(seen);
  return now - watch_.since >= limit && !std::exchange(watch_.reported, true);
}

}  // namespace shaderprobe::breadcrumbs
