// Finds the causes that no shader sees: a blend, a write mask, a clear value, a blit or an order.
#pragma once

#include "replay/compare/inquiry.h"

namespace shaderprobe {

/// By index into `suspects`. It compares the images at the end of each pass, and halves a pass only
/// if pixels differ that the suspects which differ do not account for. `known` has the pixels of
/// those that have been replayed.
std::map<size_t, Inquiry> find_unseen_causes(FramePair& pair, const std::vector<Suspect>& suspects,
                                             const std::map<size_t, Inquiry>& known,
                                             double tolerance);

/// Those of its tiles that differ, at the size of its target.
PixelMask tiles_as_pixels(const Suspect& suspect, uint32_t width, uint32_t height);

}  // namespace shaderprobe
