#pragma once

// What compiling for Vulkan and for OpenGL share.

#include <glslang/Public/ShaderLang.h>

#include "instrument/compile/glsl.h"

namespace shaderprobe {

/// Also readies glslang.
EShLanguage language_of(Stage stage);

/// glslang rejects a byte-order mark, and 12.0 damages the text that it embeds after a byte that is
/// not ASCII. Such bytes can only stand in comments and in printf's strings, which are left alone.
std::string for_glslang(std::string_view text);

/// From lines such as `ERROR: a.frag:12: 'x' : undeclared identifier`.
std::vector<CompileError::Diagnostic> diagnostics_in(const std::string& log);

}  // namespace shaderprobe
