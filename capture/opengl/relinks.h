#pragma once

#include <map>

#include "capture/opengl/context.h"

namespace shaderprobe::opengl {

/// Tells the links that would change nothing.
///
/// Before every replay, RenderDoc binds each program's inputs and outputs to the locations that
/// they had in the capture, and links it. They are nearly always there already, and linking an
/// engine's programs takes many times as long as its frame. That a link resets the uniforms
/// does not matter: RenderDoc links nothing within a frame, and sets them all before it.
class Relinks {
 public:
  /// An input or output, which is at `location` now, is to go to `wanted`.
  void note_binding(GLuint program, GLint location, GLuint wanted) {
    is_unchanged_.try_emplace(program, true).first->second &=
        location == static_cast<GLint>(wanted);
  }
  /// Anything else that only takes effect with a link.
  void note_change(GLuint program) { is_unchanged_[program] = false; }

  /// To be asked once for each link.
  bool is_needless(GLuint program) {
    const auto noted = is_unchanged_.extract(program);
    return noted && noted.mapped();
  }

 private:
  /// Of the programs that were given bindings or changed since their last link.
  std::map<GLuint, bool> is_unchanged_;
};

}  // namespace shaderprobe::opengl
