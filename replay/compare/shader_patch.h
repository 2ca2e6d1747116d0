#pragma once

#include "instrument/source/source.h"

namespace shaderprobe {

/// A unified diff of two shaders' texts. In text that we made, lines that differ only in the ids
/// in their names count as the same.
std::string shader_patch(const Source& old, const Source& now);

}  // namespace shaderprobe
