// Finds the events and outputs of one capture again in another capture of the same scene.
#pragma once

#include <optional>
#include <vector>

#include "replay/batch/record.h"
#include "replay/compare/pairing.h"

namespace shaderprobe::batch {

/// See pair_events.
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

}  // namespace shaderprobe::batch
