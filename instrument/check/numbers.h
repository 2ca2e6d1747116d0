#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Probes the instruction, if it can make a NaN or an infinity from finite operands, read one from
/// a resource, or divide an integer by zero.
void check_numbers(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                   uint32_t position);

}  // namespace shaderprobe
