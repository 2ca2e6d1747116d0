#pragma once

// What DXC and Slang add to a shader, which its author never wrote.

#include <string>
#include <string_view>

namespace shaderprobe {

/// `in.var.COLOR0` becomes `COLOR0`, and `out.var.COLOR0` or `entryPointParam_main.COLOR0` becomes
/// `out_COLOR0`. Other names stay.
std::string plain_name(std::string_view name);

/// Slang keeps a column-major matrix as an array of vectors, and spells out each component to load
/// it. This writes that as the `transpose` that it is.
void fold_matrices(std::string& glsl);

}  // namespace shaderprobe
