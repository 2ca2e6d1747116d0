#pragma once

// Buffer bindings that are put back as RenderDoc had them.

#include "capture/opengl/context.h"

namespace shaderprobe::opengl {

/// For the two copy targets, whose bindings are asked for by their own names. It makes the buffer
/// if that is 0.
class Borrowed {
 public:
  Borrowed(GLenum target, GLuint& buffer) : target_(target), before_(integer(target)) {
    if (buffer == 0) gl.GenBuffers(1, &buffer);
    gl.BindBuffer(target, buffer);
  }
  Borrowed(const Borrowed&) = delete;
  ~Borrowed() { gl.BindBuffer(target_, before_); }

 private:
  GLenum target_;
  GLint before_;
};

/// One of the numbered bindings of uniform or storage buffers.
struct SavedBinding {
  SavedBinding(GLenum target, GLuint index) : target(target), index(index) {
    const bool is_uniform = target == GL_UNIFORM_BUFFER;
    const GLenum name = is_uniform ? GL_UNIFORM_BUFFER_BINDING : GL_SHADER_STORAGE_BUFFER_BINDING;
    general = integer(name);
    gl.GetIntegeri_v(name, index, &buffer);
    gl.GetInteger64i_v(is_uniform ? GL_UNIFORM_BUFFER_START : GL_SHADER_STORAGE_BUFFER_START, index,
                       &start);
    gl.GetInteger64i_v(is_uniform ? GL_UNIFORM_BUFFER_SIZE : GL_SHADER_STORAGE_BUFFER_SIZE, index,
                       &size);
  }
  SavedBinding(const SavedBinding&) = delete;
  ~SavedBinding() {
    size == 0 ? gl.BindBufferBase(target, index, buffer)
              : gl.BindBufferRange(target, index, buffer, start, size);
    gl.BindBuffer(target, general);
  }

  GLenum target;
  GLuint index;
  GLint general = 0, buffer = 0;
  /// The size is 0 if all of the buffer is bound.
  GLint64 start = 0, size = 0;
};

}  // namespace shaderprobe::opengl
