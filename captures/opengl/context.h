#pragma once

// Headless OpenGL for the sample and the tests. Failures throw std::runtime_error.

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string>
#include <vector>

namespace shaderprobe::gl {

/// A current context, with a vertex array bound. Its objects go with it.
class Context {
 public:
  explicit Context(bool is_es = false);
  Context(const Context&) = delete;
  ~Context();

 private:
  void* display_;
  void* context_;
  void* surface_;
};

struct Shader {
  GLenum type;
  std::vector<std::string> strings;
};

/// Not yet linked.
GLuint make_program(const std::vector<Shader>& shaders);
GLuint link(GLuint program);

/// Makes a cleared texture the target, with a depth buffer, and sets the viewport to it.
void draw_to_texture(GLenum format, GLsizei width, GLsizei height);

/// Holds `bytes`, and is left bound to `target`.
GLuint make_buffer(GLenum target, const void* bytes, size_t size);

}  // namespace shaderprobe::gl
