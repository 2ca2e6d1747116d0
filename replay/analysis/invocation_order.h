#pragma once

#include "instrument/trace/trace.h"

namespace shaderprobe {

/// The order of a trace's invocations, which is the same on every run.
void sort_invocations(std::vector<Invocation>& invocations);

/// Sorts them, and numbers the ray tracing shaders of each launch id in the order in which they
/// began.
void order_rays(Trace& trace);

}  // namespace shaderprobe
