#pragma once

#include "replay/analysis/check.h"
#include "replay/session/resources.h"

namespace shaderprobe {

/// Sets Finding::echo_of for each NaN or infinity that is read from where an earlier one was
/// written.
void link_echoes(const std::map<uint64_t, Resource>& resources, const std::vector<Event>& events,
                 std::vector<Finding>& findings);

/// The findings of one place in a shader, in all events. These are indices.
struct FindingGroup {
  std::vector<size_t> findings;
  /// Those that read what they wrote, by shader.
  std::vector<std::vector<size_t>> echoes;
};

/// Those that matter first, and of those the NaNs and infinities; and otherwise in the frame's
/// order.
std::vector<FindingGroup> group_findings(const std::vector<Finding>& findings);

}  // namespace shaderprobe
