#pragma once

// In a replay, the record buffer starts with a slot for each probed event. Their data follows.

#include "replay/target/probe_plan.h"

namespace shaderprobe {

uint64_t slot_words(const ShaderEvents& works);

/// What the layer is to do for a run whose stages are armed.
layer::ReplayPlan layer_plan(const ProbePlan& plan, const ProbedRun& run, const RecordSpace& space);

/// Gives the stages their headers as the GPU has left them. `slots` is the start of the buffer.
void take_headers(ProbedRun& run, const Records& slots);

}  // namespace shaderprobe
