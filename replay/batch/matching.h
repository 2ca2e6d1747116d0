// Finds the events and outputs of one capture again in another capture of the same scene.
#pragma once

#include <optional>
#include <vector>

#include "replay/batch/record.h"

namespace shaderprobe::batch {

/// For each item of the new list, the index of its counterpart in the old one, if it has any.
using Matches = std::vector<std::optional<size_t>>;

/// Those that are most alike meet first: by shaders, markers, target and size, and then by fewer of
/// those. So a draw is found again if it has moved, if its marker holds a frame number, or if its
/// shader has been edited.
Matches match_events(const std::vector<EventRecord>& old, const std::vector<EventRecord>& now);

struct OutputPair {
  /// Either is null where the other has no counterpart.
  const OutputRecord* old;
  const OutputRecord* now;
};

/// Outputs meet by the names that the program gave them, or else by their size and the order in
/// which the frame uses them. Never by their contents alone, as two targets may have swapped.
/// Swapchain images that the frame does not use are left out.
std::vector<OutputPair> match_outputs(const Measurement& old, const Measurement& now);

/// `Frame 120` as `Frame #`.
std::string without_numbers(std::string_view name);

}  // namespace shaderprobe::batch
