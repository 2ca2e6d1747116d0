// Draws a Julia set with OpenGL and no window, and captures itself through the in-app hook.

#include <shaderprobe/scoped_capture.h>

#include <iostream>

#include "captures/opengl/context.h"

namespace {

constexpr GLsizei kWidth = 640, kHeight = 360;

constexpr const char* kVertex = R"(#version 330 core
out vec2 point;

void main() {
  vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0;
  point = corner * vec2(1.6, 0.9);
  gl_Position = vec4(corner, 0.0, 1.0);
}
)";

constexpr const char* kFragment = R"(#version 330 core
uniform vec2 seed;
uniform int limit;
in vec2 point;
out vec4 color;

vec2 square(vec2 z) {
  return vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y);
}

int escape(vec2 z) {
  int steps = 0;
  while (steps < limit && dot(z, z) < 4.0) {
    z = square(z) + seed;
    ++steps;
  }
  return steps;
}

vec3 palette(float share) {
  return 0.5 - 0.5 * cos(share * vec3(3.0, 6.0, 11.0));
}

void main() {
  int steps = escape(point);
  color = vec4(palette(sqrt(float(steps) / float(limit))), 1.0);
}
)";

}  // namespace

int main(int argc, char** argv) try {
  using namespace shaderprobe;
  if (argc != 3 || argv[1] != std::string("-o")) {
    std::cerr << "usage: shaderprobe-opengl-sample -o JULIA.rdc\n";
    return 2;
  }
  if (shaderprobe_load_renderdoc_for_opengl(nullptr) != SHADERPROBE_OK)
    throw std::runtime_error(shaderprobe_last_error());
  const gl::Context context;
  const GLuint program = gl::link(
      gl::make_program({{GL_VERTEX_SHADER, {kVertex}}, {GL_FRAGMENT_SHADER, {kFragment}}}));
  gl::draw_to_texture(GL_RGBA8, kWidth, kHeight);

  ScopedCapture capture(argv[2], "A Julia set, from shaderprobe-opengl-sample.");
  glUseProgram(program);
  glUniform2f(glGetUniformLocation(program, "seed"), -0.8F, 0.156F);
  glUniform1i(glGetUniformLocation(program, "limit"), 200);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  if (capture.finish() != SHADERPROBE_OK) throw std::runtime_error(capture.error());
  return 0;
} catch (const std::exception& error) {
  std::cerr << "shaderprobe-opengl-sample: " << error.what() << '\n';
  return 1;
}
