#pragma once

// What the GLSL that we write for OpenGL calls things. The hook beneath RenderDoc needs it too.

#include <string>
#include <string_view>

namespace shaderprobe {

inline constexpr std::string_view kOpenGlPrefix = "sp_";
inline constexpr std::string_view kRecordBlockName = "shaderprobe_records";

/// A program's names may be keywords or built-in functions in the version that we write, or look
/// like SPIRV-Cross's own. So each part of a path such as `lights[2].range` gets a prefix.
inline std::string opengl_name(std::string_view path) {
  std::string name(kOpenGlPrefix);
  for (const char letter : path) {
    // Two underscores in a row are reserved.
    if (letter == '_' && name.back() == '_') name += "0U";
    name += letter;
    if (letter == '.') name += kOpenGlPrefix;
  }
  return name;
}

inline std::string original_name(std::string name) {
  for (size_t at = 0; at < name.size(); ++at) {
    if ((at == 0 || name[at - 1] == '.') &&
        name.compare(at, kOpenGlPrefix.size(), kOpenGlPrefix) == 0)
      name.erase(at, kOpenGlPrefix.size());
    if (name.compare(at, 3, "0U_") == 0) name.erase(at, 2);
  }
  return name;
}

}  // namespace shaderprobe
