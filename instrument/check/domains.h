#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Probes the instruction, if GLSL.std.450 or SPIR-V leaves its result undefined for some operands.
/// With `leaves_nans`, a result that is not finite is left to check_numbers.
void check_domain(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                  uint32_t position, bool leaves_nans);

/// Probes the instruction, if a driver may compute or keep its value in a half.
void check_precision(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                     uint32_t position);

/// For the wrapper: reports a fragment's outputs that a half cannot hold. Only the host knows
/// whether their targets are of halves.
void check_output_ranges(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                         spirv::Code& code, const Runtime::Entry& entry);

}  // namespace shaderprobe
