#pragma once

#include "replay/analysis/trace.h"
#include "replay/session/session.h"

namespace shaderprobe {

/// Tells the reads and stores of the request's trace what they touched, and its values which parts
/// were never written. It takes the first invocations, as far as they are short enough to walk
/// through quickly. A trace that lacks steps is left alone.
void annotate(Session& session, const TraceRequest& request, Trace& trace);

}  // namespace shaderprobe
