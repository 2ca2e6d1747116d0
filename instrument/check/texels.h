#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Probes the instruction, if it reads or writes an image at integer coordinates.
void check_texel(Runtime& runtime, FaultReporter& reporter, uint32_t position);

}  // namespace shaderprobe
