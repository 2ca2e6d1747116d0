#pragma once

#include <string>
#include <vector>

namespace shaderprobe {

struct OpenGlInfo {
  std::string api;  ///< `OpenGL` or `OpenGL ES`.
  std::string renderer;
  std::string version;
  bool has_clock = false;
  /// Why its captures cannot be probed, or nothing.
  std::string problem;
};

/// Makes a context of each kind through EGL, on the display if there is one. Never throws for what
/// it finds.
std::vector<OpenGlInfo> query_opengl();

}  // namespace shaderprobe
