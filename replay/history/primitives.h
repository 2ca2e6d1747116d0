#pragma once

#include "replay/history/frame_reader.h"

namespace shaderprobe {

/// What becomes of a draw's primitives before they are rasterised. Each is counted once.
struct PrimitiveCounts {
  uint64_t all = 0;
  /// All its corners lie beyond one plane of the view.
  uint64_t outside = 0;
  /// It has no area, or a corner that is not finite.
  uint64_t degenerate = 0;
  uint64_t culled = 0;
};

/// From the positions that the vertex shader gives. Nothing if another stage comes after it.
std::optional<PrimitiveCounts> count_primitives(FrameReader& frame, const ShaderEvent& work);

/// The index and the instance of each vertex of the triangle that a fragment is of. Empty if that
/// cannot be told.
std::vector<std::array<uint32_t, 2>> vertices_under(FrameReader& frame, const ShaderEvent& work,
                                                    const Invocation& fragment);

}  // namespace shaderprobe
