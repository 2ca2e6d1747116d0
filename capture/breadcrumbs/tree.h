#pragma once

#include "capture/breadcrumbs/timeline.h"

namespace shaderprobe::breadcrumbs {

constexpr std::array<std::string_view, 16> kKindNames = {
    "frame", "queue",    "submission", "command-buffer", "secondary", "label",   "marker", "pass",
    "draw",  "dispatch", "trace-rays", "copy",           "clear",     "barrier", "event",  "other"};

struct Node {
  Kind kind = Kind::kOther;
  State state = State::kUnknown;
  /// A command's Vulkan name, or else the program's name for it, if any.
  std::string name;
  /// Of a frame, queue or submission.
  std::optional<uint64_t> number;
  /// Of a queue or command buffer.
  uint64_t handle = 0;
  /// Of a command that takes only integers.
  std::vector<int64_t> arguments;
  /// The label that was inserted just before a command.
  std::string note;
  ObjectRef pipeline;
  /// Of a submission; it points into the snapshot.
  const Submission* submission = nullptr;
  /// How many commands it holds, or 1 for a command.
  uint32_t commands = 0;
  /// Its draws and dispatches, counted from the start of the submission.
  uint32_t first_ordinal = 0;
  uint32_t ordinals = 0;
  /// It holds only command buffers with no work, which have no markers.
  bool empty = false;
  std::vector<Node> children;

  bool is_command() const { return kind >= Kind::kDraw; }
};

/// The frames, oldest first, with every state that the markers prove.
std::vector<Node> build_tree(const Snapshot& snapshot, const Objects& objects);

/// From a frame down to a node.
using Path = std::vector<const Node*>;

/// The nodes that are in flight and hold nothing that is, in order.
std::vector<Path> innermost_in_flight(const std::vector<Node>& frames);

}  // namespace shaderprobe::breadcrumbs
