// A driver predefines other macros and limits than glslang does, and a shader means what it means
// to the driver. No query tells them, so the driver is asked to compile small shaders.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "instrument/stage.h"

namespace shaderprobe {

/// Macros such as `GL_EXT_draw_buffers`, with 1 if they are defined, and limits such as
/// `gl_MaxDrawBuffers`.
using DriverNames = std::map<std::string, int32_t>;

class DriverQuestions {
 public:
  using Compiles = std::function<bool(Stage, const std::string& text)>;

  explicit DriverQuestions(Compiles compiles) : compiles_(std::move(compiles)) {}

  /// Those that the shader mentions.
  DriverNames names_in(Stage stage, const std::string& text);

 private:
  bool compiles(Stage stage, const std::string& text);

  Compiles compiles_;
  std::map<std::pair<Stage, std::string>, bool> answers_;
};

}  // namespace shaderprobe
