// Replays one event that differs between two captures, to learn whether it is to blame.
#pragma once

#include "replay/compare/frame_pair.h"
#include "replay/compare/pictures.h"
#include "replay/compare/suspects.h"

namespace shaderprobe {

struct Inquiry {
  /// If not, all that it writes to is as in the other capture, within the tolerance.
  bool has_effect = false;
  /// The pixels of its images that it makes differ.
  PixelMask pixels;
  /// Its own, of which the invocations that were traced show that they matter.
  std::vector<Alteration> alterations;
  /// Those that are not ambient, and mattered to none of them.
  std::vector<Alteration> unconfirmed;
};

/// `reach` is that of all suspects that differ. It traces a few of the invocations that do.
Inquiry inquire(FramePair& pair, const std::vector<Suspect>& suspects, size_t index,
                const Reach& reach, double tolerance);

/// The pixels that an event reaches, which only one capture has.
PixelMask pixels_of(FramePair& pair, const Suspect& suspect);

}  // namespace shaderprobe
