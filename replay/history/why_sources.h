#pragma once

#include "replay/history/why.h"

namespace shaderprobe {

/// One for each of the slice's reads, with the resource and the place that it touched.
std::vector<WhySource> sources_of(FrameReader& frame, const FollowedInvocation& followed,
                                  const SourceMap& source, const Slice& slice);

/// The texel that a copy or a resolve reads.
WhySource copied_source(FrameReader& frame, const Texel& texel, uint32_t event);

/// Finds the vertices behind a fragment's inputs, if one of those gives it its colour.
void add_vertices(FrameReader& frame, WhyLink& link);

}  // namespace shaderprobe
