#pragma once

#include "capture/opengl/uniforms.h"

namespace shaderprobe::opengl {

/// A program of our own. All throw std::runtime_error, with the compiler's message.
class Program {
 public:
  Program() : name_(gl.CreateProgram()) {}
  Program(const Program&) = delete;
  ~Program() { gl.DeleteProgram(name_); }

  GLuint name() const { return name_; }
  void add(Stage stage, const layer::Words& text) const;
  void link() const;

 private:
  GLuint name_;
};

/// Stands in for one of RenderDoc's programs.
class Variant {
 public:
  /// Takes the swaps of the stages for which `original` is bound.
  Variant(const Bound& bound, GLuint original, const layer::Variant& wanted);

  GLuint name() const { return program_.name(); }
  /// Takes over the original's values. `link` is from Programs::link_of.
  const UniformCopier& update(GLuint original, uint64_t link);

 private:
  Program program_;
  uint64_t link_ = 0;
  UniformCopier uniforms_;
};

}  // namespace shaderprobe::opengl
