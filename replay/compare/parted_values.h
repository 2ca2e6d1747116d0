// The values that make one invocation come out differently in two captures.
#pragma once

#include "replay/compare/frame_pair.h"
#include "replay/history/why.h"

namespace shaderprobe {

struct PartedValue {
  Alteration alteration;
  /// The read in each capture.
  Both<WhySource> sources;
  /// The two read at different places.
  bool has_moved = false;
};

using FollowedPair = Both<std::shared_ptr<const FollowedInvocation>>;

/// Of two invocations of one shader: the reads that make `nodes` differ, the heaviest first. A
/// fragment's input leads on to what its vertices read.
std::vector<PartedValue> find_parted_values(FramePair& pair, const FollowedPair& followed,
                                            const Both<FlowNodes>& nodes);

/// The same for all that the invocations of a selection give and store.
std::vector<PartedValue> find_parted_values(FramePair& pair, const Both<uint32_t>& events,
                                            const Both<Selection>& selections);

}  // namespace shaderprobe
