#pragma once

// The debug labels that RenderDoc puts around the parts of a replay. They are no part of its API,
// so this is the one place to look if a release changes them.

#include <string_view>

namespace shaderprobe::renderdoc_labels {

/// Starts the next three.
inline constexpr std::string_view kInternal = "!!!!RenderDoc Internal:";
// The numbers are RenderDoc's kind of replay, and whether it starts in mid-frame.
inline constexpr std::string_view kReplayBeforeEvent = "Replay 1 (0)";
inline constexpr std::string_view kReplayEvent = "Replay 2 (1)";
inline constexpr std::string_view kReplayDone = "Done replay";

/// Around its own commands, which put resources back as they were at the frame's start.
inline constexpr std::string_view kRestoresResources = "ApplyInitialContents";
/// Around its own draws, which mark an attachment whose contents are undefined.
inline constexpr std::string_view kFillsDiscarded = "FillWithDiscardPattern";

/// Whether `label` starts the replay of the event alone, or else of all before it.
inline bool starts_replay(std::string_view label, bool of_event) {
  return label.starts_with(kInternal) &&
         label.find(of_event ? kReplayEvent : kReplayBeforeEvent) != std::string_view::npos;
}

inline bool ends_replay(std::string_view label) {
  return label.starts_with(kInternal) && label.ends_with(kReplayDone);
}

}  // namespace shaderprobe::renderdoc_labels
