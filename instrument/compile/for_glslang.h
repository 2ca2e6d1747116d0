// What has to change in an OpenGL shader's text before glslang reads it as the driver does.
#pragma once

#include <set>

#include "instrument/compile/driver_names.h"

namespace shaderprobe {

struct Rewriting {
  /// glslang folds arithmetic on constants as doubles, where a driver rounds each step to a float,
  /// or on ES to a half. So `const` is taken off single floats, vectors and matrices.
  bool unfolds_constants = true;
  /// Many extensions that glslang lacks are part of later versions.
  bool raises_version = false;
  /// SPIR-V needs offsets, which only a driver knows of `shared` and `packed` blocks.
  bool lays_out_uniforms = false, lays_out_buffers = false;
};

/// Its lines keep their numbers.
struct RewrittenShader {
  std::string preamble, text;
  uint32_t version = 0;  ///< The shader's own, or 0 if it names none.
  bool redeclares_per_vertex = false;
  /// The names that were constants.
  std::set<std::string> constants;
  /// For framebuffer fetch, which glslang lacks: the outputs whose earlier value is read.
  std::set<std::string> fetched_outputs;
};

/// A uniform that stands for gl_LastFragData.
inline constexpr const char* kLastFragData = "LastFragData";

RewrittenShader rewrite_for_glslang(const std::string& text, const DriverNames& names, bool is_es,
                                    const Rewriting& how);

}  // namespace shaderprobe
