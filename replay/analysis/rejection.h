#pragma once

#include "replay/analysis/tracer.h"

namespace shaderprobe {

/// Whether mark_rejected runs this stage with early tests forced.
bool is_judged_by_early_tests(const StageSetup& setup);

/// Finds which of the traced fragments failed the depth or stencil test, by letting the GPU test
/// them, and adds those that the shader's own early tests kept from running. What cannot be told
/// stays unknown.
void mark_rejected(Target& target, const TraceRequest& request, const StageSetup& fragments,
                   Trace& trace);

}  // namespace shaderprobe
