#pragma once

#include "replay/history/texel_write.h"

namespace shaderprobe {

/// The write that gave a texel its colour.
struct ColourOrigin {
  /// Nothing if the frame began with it.
  std::optional<TexelWrite> write;
  /// The draws that were blended with it, each with its share of the colour.
  std::vector<std::pair<uint32_t, double>> blended;
};

/// As the texel is after `last`. Of layers that are blended it takes the one that weighs most, and
/// rather the surface beneath than one over it. For a NaN it takes the write that made it one.
ColourOrigin find_colour_origin(FrameReader& frame, const Texel& texel, uint32_t last,
                                Detail detail);

}  // namespace shaderprobe
