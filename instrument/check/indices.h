#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Probes the indices of a block's reads and writes, against the lengths of arrays, vectors and
/// matrices and the size of the storage buffer that is bound. With a CheckOptions::bound, it
/// probes against that alone.
void check_indices(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                   const spirv::Block& block, const std::map<spirv::Id, uint32_t>& bound);

}  // namespace shaderprobe
