#pragma once

#include "instrument/savings/parts.h"
#include "instrument/savings/savings_pass.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {

/// Experiments that share a pipeline.
struct ExperimentGroup {
  Experiments experiments;
  /// Whose they are.
  std::vector<ShaderPart*> parts;
};

/// As few groups as the parts, which must have a method, can nest in.
std::vector<ExperimentGroup> group_experiments(std::vector<ShaderPart*> parts);

/// Replays the event of `counted` with the experiment of that number, or with 0 none.
ProbedRun run_experiment(Target& target, const StageSetup& counted, const Experiments& experiments,
                         uint32_t number, bool is_timed);

/// Gives each part a method, or a reason why there is none. A part is skipped if that is safe and
/// the rest of the shader then runs as before, which may take replays that count.
void choose_methods(Target& target, const StageSetup& counted, const ShaderProfile& profile,
                    const PartFinder& finder, std::vector<ShaderPart>& parts);

}  // namespace shaderprobe
