// The checks that take a run of their own, as their probes depend on the event.
#pragma once

#include "instrument/check/check_pass.h"
#include "replay/analysis/check.h"
#include "replay/session/session.h"

namespace shaderprobe {

using CheckVisitor = std::function<void(const StageSetup&, const Records&)>;

/// Each dispatch that uses shared memory. One with many workgroups is visited several times.
Provenance probe_races(Session& session, const CheckRequest& request, const CheckPart& part,
                       const CheckVisitor& visit);

/// Each shader that has less bound to a uniform block than it declares, or an array of descriptors
/// with no size. It reads the state of every event, which takes a replay each.
Provenance probe_bound_ranges(Session& session, const CheckRequest& request, const CheckPart& part,
                              const CheckVisitor& visit);

/// Each of `inputs` is a variable of the fragment shader and a bit for each of its scalars. Returns
/// a bit for each that decides something in a fragment whose vertices have left it unwritten. They
/// are the `outputs` of `stage`.
uint32_t follow_inputs(Session& session, uint32_t event, Stage stage,
                       const std::set<uint32_t>& outputs,
                       const std::vector<std::pair<uint32_t, uint32_t>>& inputs);

}  // namespace shaderprobe
