#pragma once

#include "instrument/compile/settings.h"

namespace shaderprobe {

/// Gives specialisation constants their new values, and takes them out of the pipeline's reach.
/// The other settings are left out, and these are removed from the list.
spirv::Words with_constants(const spirv::Module& module, ScalarSettings& settings);

/// Every load of those uniforms gives the new values, which the driver's compiler cannot know: it
/// would unroll and fold what the program's own uniforms do not let it. Ids keep their meaning, so
/// this can be applied to a shader with probes too. Throws InputError.
spirv::Words with_uniforms(const spirv::Module& module, const ScalarSettings& settings);

}  // namespace shaderprobe
