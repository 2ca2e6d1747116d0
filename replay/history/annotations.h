#pragma once

#include "replay/analysis/trace.h"
#include "replay/session/session.h"

namespace shaderprobe {

/// Tells the reads and stores of a trace at Detail::Everything what they touched, and its values
/// which parts were never written. It takes the first invocations, as far as they are short enough
/// to walk through quickly.
void annotate(Session& session, uint32_t event, Trace& trace);

}  // namespace shaderprobe
