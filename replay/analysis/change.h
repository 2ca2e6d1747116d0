#pragma once

#include "replay/analysis/edits.h"

namespace shaderprobe {

/// What an event costs and draws.
struct EventOutcome {
  uint64_t instructions = 0;
  std::optional<double> time;  ///< In nanoseconds.
  std::optional<Image> picture;
};

/// An event with its captured shaders, and with edited ones.
struct Change {
  EventOutcome before, after;
  /// The cost before is that of the unedited text, compiled as the edit was. An optimiser has made
  /// the captured module smaller, and that difference is not the edit's doing.
  bool is_recompiled = false;
  /// The driver ended loops early, so the counts are too low.
  bool is_cut = false;

  /// Nothing if there is no picture.
  std::optional<uint64_t> changed_pixels() const {
    return count_differences(before.picture, after.picture);
  }
};

/// Leaves the edits applied. `target` is as for Session::target. Throws as apply_edits does.
/// Without an event, it is the whole frame's cost, and the picture after its last draw.
Change measure_change(Session& session, std::optional<uint32_t> event, const Edits& edits,
                      std::optional<uint32_t> target = {});

}  // namespace shaderprobe
