#pragma once

#include "instrument/spirv/module.h"

namespace shaderprobe {

/// Throws InputError if `next` uses a descriptor, push constants or an input that `old` does not
/// use. The pipeline's layout may lack it, and a driver answers that with a crash.
void check_can_stand_in(const spirv::Module& next, const spirv::EntryPoint& next_entry,
                        const spirv::Module& old, const spirv::EntryPoint& old_entry);

}  // namespace shaderprobe
