#pragma once

#include <shaderprobe/scoped_capture.h>

#include "captures/opengl/context.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {

inline constexpr const char* kCover = R"(#version 450
void main() { gl_Position = vec4(vec2(gl_VertexID % 3 % 2, gl_VertexID % 3 / 2) * 4.0 - 1.0, 0.0, 1.0); })";

/// Draws to 8x5 floats, so that a flipped row is another row.
class OpenGl : public testing::Test {
 protected:
  explicit OpenGl(bool is_es = false) {
    if (shaderprobe_load_renderdoc_for_opengl(nullptr) != SHADERPROBE_OK)
      throw std::runtime_error(shaderprobe_last_error());
    context_.emplace(is_es);
    gl::draw_to_texture(GL_RGBA32F, 8, 5);
  }

  static GLuint use(const std::vector<gl::Shader>& shaders) {
    const GLuint program = gl::link(gl::make_program(shaders));
    glUseProgram(program);
    return program;
  }
  static GLuint use(const std::string& fragment) {
    return use({{GL_VERTEX_SHADER, {kCover}}, {GL_FRAGMENT_SHADER, {fragment}}});
  }

  Capture capture(const std::function<void()>& calls = [] { glDrawArrays(GL_TRIANGLES, 0, 3); }) {
    const std::filesystem::path file = folder / (std::to_string(++captures_) + ".rdc");
    ScopedCapture running(file);
    calls();
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    if (running.finish() != SHADERPROBE_OK) throw std::runtime_error(running.error());
    return Capture(file);
  }

  /// The traced output, which must also be the replayed pixel.
  Json colour(const Capture& capture, size_t x, size_t y, size_t index = 0) const {
    Json traced =
        only(capture, {"--pixel", std::to_string(x) + "," + std::to_string(y)}, index)["outputs"]
            .at(0);
    EXPECT_EQ(traced["location"], 0);
    if (traced["name"] == "gl_FragData") traced["value"] = Json(traced["value"][0]);
    shaderprobe_json(capture.on("picture", index, {"-o", folder / "a.npy"}));
    const NpyArray picture = read_npy(folder / "a.npy");
    for (size_t i = 0; i < 4; ++i) EXPECT_EQ(picture.at(x, y, i), traced["value"][i].get<float>());
    return traced["value"];
  }

  void end_context() { context_.reset(); }

  TempFolder folder;

 private:
  std::optional<gl::Context> context_;
  int captures_ = 0;
};

class OpenGlEs : public OpenGl {
 protected:
  OpenGlEs() : OpenGl(true) {}
};

}  // namespace shaderprobe::test
