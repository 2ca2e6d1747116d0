#pragma once

#include "instrument/check/taint.h"

namespace shaderprobe {

/// The marks of the result of an instruction that only computes, from those of its operands, which
/// `marks_of` gives. A selection has those of the side that it took.
TaintTracker::Marks marks_of_result(Runtime& runtime, spirv::Code& code,
                                    const spirv::Instruction& in,
                                    const TaintTracker::Sources& sources,
                                    const std::function<TaintTracker::Marks(spirv::Id)>& marks_of);

}  // namespace shaderprobe
