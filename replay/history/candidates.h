#pragma once

#include "replay/history/frame_reader.h"

namespace shaderprobe {

/// The events up to `last` that may write to the texel, in order. Draws that do not reach it are
/// left out, by one replay with probes for all of them; without `with_hidden`, most that fail the
/// depth or the stencil test are too.
std::vector<uint32_t> find_candidates(FrameReader& frame, const Texel& texel, uint32_t last,
                                      bool with_hidden);

/// The pixel of a draw's target that is that texel.
Selection::Pixels pixel_in(FrameReader& frame, const ShaderEvent& work, const Texel& texel);

/// RenderDoc's words for how an event uses a resource.
std::set<std::string> usages_at(const Resource& resource, uint32_t event);

}  // namespace shaderprobe
