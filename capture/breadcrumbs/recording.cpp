#include "capture/breadcrumbs/recording.h"

#include <algorithm>

namespace shaderprobe::breadcrumbs {

Place place_in_rendering(VkRenderingFlags flags) {
  return (flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) != 0
             ? Place::kAmongSecondaries
             : Place::kInsidePass;
}

void MarkedRecording::start(VkCommandBuffer commands, uint32_t family, Place place,
                            MarkerMemory* memory) {
  if (!slot_ && memory != nullptr) slot_ = memory->allocate();
  can_mark_ = slot_ && memory != nullptr;
  commands_ = commands;
  family_ = family;
  sealed_ = has_work_ = has_markers_ = resumes_ = suspends_ = false;
  last_step_ = draws_since_end_marker_ = 0;
  bound_.fill(Entry::kNone);
  use = {};
  move_to(place);
}

void MarkedRecording::seal() {
  // A command buffer with no work may lie between the two halves of a suspended render pass.
  if (has_work_) {
    close(Kind::kCommandBuffer, true);
    if (entries_.back().marked_after) last_step_ = entries_.size();
  }
  sealed_ = true;
}

void MarkedRecording::recycle() {
  entries_.clear();
  text_.clear();
  pipelines_.clear();
  secondaries_.clear();
  executed_.clear();
  label_steps_.clear();
}

bool MarkedRecording::mark(Slot::Counter counter) {
  has_work_ = true;
  const bool allowed =
      place_ == Place::kOutside || (place_ == Place::kInsidePass && gpu_.buffer_markers);
  if (!can_mark_ || !allowed) return false;
  slot_.mark(commands_, counter, entries_.size());
  if (counter == Slot::kEnded) draws_since_end_marker_ = 0;
  return has_markers_ = true;
}

void MarkedRecording::begin_command(const char* function, Kind kind,
                                    std::span<const uint32_t> arguments) {
  Entry& entry = entries_.emplace_back(Entry{.role = Entry::kCommand, .kind = kind});
  entry.function = function;
  entry.argument_count = std::min(arguments.size(), entry.arguments.size());
  std::copy_n(arguments.begin(), entry.argument_count, entry.arguments.begin());
  if (const uint32_t* pipeline = bound(kind)) entry.object = *pipeline;
  entry.marked_before = mark(Slot::kBegun);
}

void MarkedRecording::end_command() {
  Entry& entry = entries_.back();
  // A later draw's marker ends it too, or that of the pass or the command buffer.
  const bool shares = entry.kind == Kind::kDraw && entry.marked_before &&
                      ++draws_since_end_marker_ < gpu_.draws_per_end_marker;
  entry.marked_after = shares || mark(Slot::kEnded);
}

void MarkedRecording::move_to(Place place) {
  if (place == Place::kSuspended && !has_work_) resumes_ = true;
  place_ = place;
}

void MarkedRecording::approach_pass(VkRenderingFlags flags) {
  if ((flags & VK_RENDERING_RESUMING_BIT) != 0) move_to(Place::kSuspended);
  suspends_ = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
}

void MarkedRecording::leave_pass() {
  move_to(suspends_ ? Place::kSuspended : Place::kOutside);
}

void MarkedRecording::open(Kind kind, const char* name, bool opaque, const ObjectRef& pipeline) {
  entries_.push_back({.role = Entry::kOpen,
                      .kind = kind,
                      .opaque = opaque,
                      .name = add_text(name),
                      .object = add_pipeline(pipeline)});
  if (opaque) entries_.back().marked_before = mark(Slot::kBegun);
  if (kind == Kind::kLabel) label_steps_.push_back(entries_.size());
}

void MarkedRecording::close(Kind kind, bool opaque) {
  entries_.push_back({.role = Entry::kClose, .kind = kind});
  if (opaque) entries_.back().marked_after = mark(Slot::kEnded);
  if (kind == Kind::kLabel) label_steps_.push_back(entries_.size());
}

void MarkedRecording::note(const char* name) {
  entries_.push_back({.role = Entry::kNote, .kind = Kind::kLabel, .name = add_text(name)});
}

void MarkedRecording::bind(Kind kind, const ObjectRef& pipeline) {
  if (uint32_t* index = bound(kind)) *index = add_pipeline(pipeline);
}

void MarkedRecording::execute(Secondary secondary) {
  MarkedRecording* inner = secondary.recording.get();
  if (inner != nullptr && !inner->has_work_) {
    gpu_.CmdExecuteCommands(commands_, 1, &secondary.handle);
    return;
  }
  const bool in_pass = place_ == Place::kInsidePass || place_ == Place::kAmongSecondaries;
  if (inner != nullptr && inner->resumes_) move_to(Place::kSuspended);
  if (inner != nullptr) adopt(*inner);
  begin_command("vkCmdExecuteCommands", Kind::kSecondary);
  entries_.back().object = secondaries_.size();
  gpu_.CmdExecuteCommands(commands_, 1, &secondary.handle);
  if (inner != nullptr && !in_pass) move_to(inner->place_);
  end_command();
  secondaries_.push_back(std::move(secondary));
}

/// A secondary has one slot however often it runs. Clearing it between two runs is enough if our
/// own markers on both sides of each run tell which one it speaks of.
void MarkedRecording::adopt(MarkedRecording& secondary) {
  const auto [known, first] = executed_.try_emplace(&secondary, false);
  if (!first && secondary.has_markers_) {
    if (can_mark_ && place_ == Place::kOutside && secondary.place_ == Place::kOutside) {
      secondary.slot_.clear_in_order(commands_);
    } else {
      known->second = true;
    }
  }
  for (const auto& [nested, repeated] : secondary.executed_) {
    // Only a primary's markers are read in the order that makes a clearing safe.
    const auto runs = std::ranges::count(secondary.secondaries_, nested,
                                         [](const Secondary& one) { return one.recording.get(); });
    const auto [seen, added] = executed_.try_emplace(nested, repeated || runs != 1);
    if (!added) seen->second = true;
  }
}

uint32_t MarkedRecording::add_text(const char* text) {
  if (text == nullptr) return Entry::kNone;
  const size_t offset = text_.size();
  text_.append(text).push_back('\0');
  return offset;
}

uint32_t MarkedRecording::add_pipeline(const ObjectRef& pipeline) {
  if (!pipeline) return Entry::kNone;
  if (pipelines_.empty() || pipelines_.back() != pipeline) pipelines_.push_back(pipeline);
  return pipelines_.size() - 1;
}

uint32_t* MarkedRecording::bound(Kind kind) {
  if (kind < Kind::kDraw || kind > Kind::kTraceRays) return nullptr;
  return &bound_[static_cast<size_t>(kind) - static_cast<size_t>(Kind::kDraw)];
}

RecordingRef RecordingPool::take() {
  std::unique_ptr<MarkedRecording> taken;
  if (const std::lock_guard lock(mutex_); !spare_.empty()) {
    taken = std::move(spare_.back());
    spare_.pop_back();
  }
  if (!taken) taken = std::make_unique<MarkedRecording>(gpu_);
  return {taken.release(), [this](MarkedRecording* released) {
            std::unique_ptr<MarkedRecording> owned(released);
            // Before the lock, as it releases the secondaries.
            owned->recycle();
            const std::lock_guard lock(mutex_);
            spare_.push_back(std::move(owned));
          }};
}

}  // namespace shaderprobe::breadcrumbs
