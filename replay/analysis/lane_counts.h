#pragma once

#include "instrument/passes/lanes_pass.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {

/// The plan for another replay that probes just the shader that `counted` is of.
ProbePlan plan_for_shader(const StageSetup& counted,
                          const std::function<void(StageSetup&)>& instrument);

/// Counts the lanes of one shader's subgroups, in a replay of its own. `profile` has its counts,
/// and `stepped` is as for instrument_times. Throws ShaderRefused.
LaneCounts count_lanes(Target& target, const StageSetup& counted, const ShaderProfile& profile,
                       const std::vector<bool>& stepped);

/// Adds what ProfileBuilder::set_lanes does not take.
void add_lane_findings(ShaderProfile& profile, const LaneCounts& counts);

}  // namespace shaderprobe
