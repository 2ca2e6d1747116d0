#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "capture/breadcrumbs/markers.h"
#include "capture/breadcrumbs/objects.h"

namespace shaderprobe::breadcrumbs {

/// The kinds of node in a report. Those from kDraw on are commands.
enum class Kind : uint8_t {
  kFrame,
  kQueue,
  kSubmission,
  kCommandBuffer,
  kSecondary,
  /// A debug label, which has no markers but those of its commands.
  kLabel,
  /// A region that an engine marks through the API.
  kMarker,
  kPass,
  kDraw,
  kDispatch,
  kTraceRays,
  kCopy,
  kClear,
  kBarrier,
  kEvent,
  kOther,
};

/// Where the next command goes, which decides whether a marker may go there.
enum class Place : uint8_t {
  kOutside,
  kInsidePass,
  /// In a subpass that holds nothing but vkCmdExecuteCommands.
  kAmongSecondaries,
  /// Between a render pass instance that was suspended and the one that resumes it.
  kSuspended,
};

Place place_in_rendering(VkRenderingFlags flags);

/// One item of a recording. Its markers hold its index plus one, which is called its step.
struct Entry {
  enum Role : uint8_t { kCommand, kOpen, kClose, kNote };
  static constexpr uint32_t kNone = ~0U;

  Role role;
  Kind kind;
  bool marked_before = false;
  bool marked_after = false;
  /// It opens a region whose commands we do not see.
  bool opaque = false;
  uint8_t argument_count = 0;
  /// An offset into MarkedRecording::text.
  uint32_t name = kNone;
  /// An index into MarkedRecording::pipelines, or for kSecondary into MarkedRecording::secondaries.
  uint32_t object = kNone;
  /// A command's Vulkan name.
  const char* function = nullptr;
  std::array<uint32_t, 6> arguments{};
};

struct Queue;
class MarkedRecording;
using RecordingRef = std::shared_ptr<MarkedRecording>;

/// What a command buffer holds from one vkBeginCommandBuffer to its end. One thread writes it, and
/// once it is sealed only `use` changes.
class MarkedRecording {
 public:
  struct Secondary {
    VkCommandBuffer handle;
    std::string name;
    /// Null if it was recorded without us.
    RecordingRef recording;
  };

  /// Its latest run, guarded by the timeline's lock.
  struct Use {
    const Queue* queue = nullptr;
    uint64_t run = 0;
    /// Two runs may have written the markers with no clearing between, so they prove nothing.
    bool contested = false;
  };

  explicit MarkedRecording(const Gpu& gpu) : gpu_(gpu) {}

  /// `memory` is null if the command buffer can hold no markers.
  void start(VkCommandBuffer commands, uint32_t family, Place place, MarkerMemory* memory);
  void seal();
  /// Drops the contents, and keeps the slot and the arrays' memory for the next start.
  void recycle();

  /// Call these two around the Vulkan command, and `move_to` between them if it changes the place.
  void begin_command(const char* function, Kind kind, std::span<const uint32_t> arguments = {});
  void end_command();
  void move_to(Place place);
  /// Before the command that begins a render pass, and after the one that ends it.
  void approach_pass(VkRenderingFlags flags);
  void leave_pass();

  /// An `opaque` region holds commands that we do not see, so it gets markers of its own.
  void open(Kind kind, const char* name, bool opaque, const ObjectRef& pipeline = {});
  void close(Kind kind, bool opaque);
  /// A label that names the next command.
  void note(const char* name);
  /// For the commands of that kind from here on. Null if it is unknown.
  void bind(Kind kind, const ObjectRef& pipeline);
  /// Records vkCmdExecuteCommands, with markers around it.
  void execute(Secondary secondary);

  const std::vector<Entry>& entries() const { return entries_; }
  const char* text(uint32_t offset) const { return offset == Entry::kNone ? "" : &text_[offset]; }
  const ObjectRef& pipeline(uint32_t index) const { return pipelines_[index]; }
  const Secondary& secondary(uint32_t index) const { return secondaries_[index]; }
  /// All that it executes, at any depth. True for those that run again with no clearing between.
  const std::unordered_map<MarkedRecording*, bool>& executed() const { return executed_; }
  /// The steps at which it opens or closes a debug label.
  const std::vector<uint32_t>& label_steps() const { return label_steps_; }

  const Slot& slot() const { return slot_; }
  uint32_t family() const { return family_; }
  Place place() const { return place_; }
  bool sealed() const { return sealed_; }
  bool has_work() const { return has_work_; }
  bool has_markers() const { return has_markers_; }
  /// The step of the marker after its last command, or 0 if none could go there.
  uint32_t last_step() const { return last_step_; }

  Use use;

 private:
  bool mark(Slot::Counter counter);
  uint32_t add_text(const char* text);
  uint32_t add_pipeline(const ObjectRef& pipeline);
  uint32_t* bound(Kind kind);
  void adopt(MarkedRecording& secondary);

  const Gpu& gpu_;
  Slot slot_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  uint32_t family_ = 0;
  Place place_ = Place::kOutside;
  bool can_mark_ = false;
  bool sealed_ = false;
  bool has_work_ = false;
  bool has_markers_ = false;
  /// Its first work resumes a render pass.
  bool resumes_ = false;
  /// The pass that it is in will be suspended.
  bool suspends_ = false;
  uint32_t last_step_ = 0;
  uint32_t draws_since_end_marker_ = 0;
  std::array<uint32_t, 3> bound_{};
  std::vector<Entry> entries_;
  std::string text_;
  std::vector<ObjectRef> pipelines_;
  std::vector<Secondary> secondaries_;
  std::unordered_map<MarkedRecording*, bool> executed_;
  std::vector<uint32_t> label_steps_;
};

/// Reuses the recordings that no command buffer and no frame of history holds any more. It must
/// outlive them. Thread-safe.
class RecordingPool {
 public:
  explicit RecordingPool(const Gpu& gpu) : gpu_(gpu) {}

  RecordingRef take();

 private:
  const Gpu& gpu_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<MarkedRecording>> spare_;
};

}  // namespace shaderprobe::breadcrumbs
