#pragma once

#include <set>

#include "capture/opengl/programs.h"

namespace shaderprobe::opengl {

/// The bytes of one element of a uniform that is in no block. It has room for a dmat4.
using UniformValue = std::array<uint64_t, 16>;
UniformValue read_uniform(GLuint program, GLint location, GLenum type);
void write_uniform(GLuint program, GLint location, GLenum type, const UniformValue& value);

/// Gives a variant the uniforms and block bindings of the program that it stands in for.
class UniformCopier {
 public:
  UniformCopier() = default;
  /// Throws std::runtime_error if the driver has laid out a block otherwise in the variant.
  UniformCopier(GLuint original, GLuint variant);

  void copy() const;
  /// What the variant reads and the original does not, by the original's names.
  const std::set<std::string>& uncaptured() const { return uncaptured_; }

 private:
  struct Pair {
    GLenum type;
    GLint from, to;
  };

  void pair_uniforms();
  void pair_blocks(GLenum kind, GLenum member_kind);
  void note_missing(GLenum kind);

  GLuint original_ = 0, variant_ = 0;
  std::vector<Pair> uniforms_;
  std::vector<std::pair<Resource, Resource>> blocks_;
  std::set<std::string> uncaptured_;
};

}  // namespace shaderprobe::opengl
