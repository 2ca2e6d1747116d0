#pragma once

#include <set>
#include <string>

#include "instrument/spirv/editor.h"

namespace shaderprobe {

/// `constants` names the variables that were `const` in the source. Mesa works out their
/// initializers, and constructors and built-in functions of them, in full precision. It rounds to
/// `mediump` only where other code uses them. This makes the module do the same.
void keep_constants_exact(spirv::Editor& editor, const std::set<std::string>& constants);

}  // namespace shaderprobe
