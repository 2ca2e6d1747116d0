#pragma once

#include "instrument/slice/data_flow.h"

namespace shaderprobe {

/// Marks the parts of an invocation's values that come from memory which nothing has written, by
/// copies, arguments, results or arithmetic. `flow` is the invocation's own.
void mark_unwritten(const DataFlow& flow, Invocation& invocation);

}  // namespace shaderprobe
