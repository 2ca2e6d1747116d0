#include "capture/opengl/variant.h"

#include <algorithm>

#include "instrument/opengl_names.h"

namespace shaderprobe::opengl {

void Program::add(Stage stage, const layer::Words& text) const {
  const std::string source = unpack(text).sources.at(0);
  const char* start = source.c_str();
  const GLuint shader =
      gl.CreateShader(std::ranges::find(kStages, stage, &StageNames::stage)->type);
  gl.ShaderSource(shader, 1, &start, nullptr);
  gl.CompileShader(shader);
  GLint is_compiled = GL_FALSE;
  gl.GetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
  std::array<char, 4096> log{};
  gl.GetShaderInfoLog(shader, log.size(), nullptr, log.data());
  gl.AttachShader(name_, shader);
  gl.DeleteShader(shader);
  if (is_compiled == GL_TRUE) return;
  throw std::runtime_error("the driver cannot compile the probed " + std::string(name_of(stage)) +
                           " shader: " + log.data());
}

void Program::link() const {
  gl.LinkProgram(name_);
  if (!is_linked(name_))
    throw std::runtime_error("the driver cannot link the probed program: " + log_of(name_));
}

Variant::Variant(const Bound& bound, GLuint original, const layer::Variant& wanted) {
  for (const auto& [stage, text, index] : wanted.swaps) {
    if (bound.programs.at(stage) != original) continue;
    program_.add(stage, text);
    if (stage != Stage::Fragment) continue;
    for (const Resource& output : resources_of(original, GL_PROGRAM_OUTPUT)) {
      if (output.get(GL_LOCATION_INDEX) != 1) continue;
      gl.BindFragDataLocationIndexed(name(), output.get(GL_LOCATION), 1,
                                     opengl_name(output.name).c_str());
    }
  }
  if (bound.pipeline != 0) gl.ProgramParameteri(name(), GL_PROGRAM_SEPARABLE, GL_TRUE);
  program_.link();
}

const UniformCopier& Variant::update(GLuint original, uint64_t link) {
  if (link != link_) uniforms_ = UniformCopier(original, name());
  link_ = link;
  forget_errors();
  uniforms_.copy();
  check("copy the program's uniforms");
  return uniforms_;
}

}  // namespace shaderprobe::opengl
