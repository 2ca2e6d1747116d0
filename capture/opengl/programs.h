#pragma once

#include "capture/opengl/context.h"

namespace shaderprobe::opengl {

struct StageNames {
  Stage stage;
  GLenum type;
  GLbitfield bit;
};
inline constexpr std::array<StageNames, 6> kStages = {
    {{Stage::Vertex, GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT},
     {Stage::TessControl, GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT},
     {Stage::TessEval, GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT},
     {Stage::Geometry, GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT},
     {Stage::Fragment, GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT},
     {Stage::Compute, GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT}}};

/// An active uniform, block, input or output of a linked program.
struct Resource {
  GLuint program;
  GLenum kind;
  GLuint index;
  /// An array's ends in `[0]`.
  std::string name;

  GLint get(GLenum property) const;
};
std::vector<Resource> resources_of(GLuint program, GLenum kind);
bool is_linked(GLuint program);
std::string log_of(GLuint program);

/// The program of each stage that the next draw or dispatch runs.
struct Bound {
  /// 0 unless they are those of a program pipeline.
  GLuint pipeline = 0;
  std::map<Stage, GLuint> programs;
};

/// The programs that RenderDoc has linked.
class Programs {
 public:
  /// Takes the sources now, as the shaders may be changed or gone later.
  void note_link(GLuint program);
  void note_link(GLuint program, GLenum type, std::string source);
  /// Whether it is linked, from the sources that its shaders have now.
  bool is_current(GLuint program) const;
  /// Changes whenever the program is linked.
  uint64_t link_of(GLuint program) const { return linked_.at(program).serial; }

  Bound bound(bool is_dispatch, bool has_geometry) const;
  /// The ShaderUse::module of each, with its program.
  std::multimap<uint64_t, GLuint> modules(const Bound& bound);
  /// The same shaders and state get the same id in every replay.
  layer::PipelineReport describe(const Bound& bound, bool is_dispatch);
  /// Throws std::runtime_error.
  layer::Words code(uint64_t hash) const;

 private:
  using Sources = std::map<Stage, std::vector<std::string>>;
  struct Linked {
    uint64_t serial = 0;
    Sources sources;
    std::map<Stage, uint64_t> hashes;
  };

  static Sources attached_sources(GLuint program);
  Linked* start_record(GLuint program);
  uint64_t hash_of(GLuint program, Stage stage);

  std::map<GLuint, Linked> linked_;
  uint64_t links_ = 0;
  std::map<uint64_t, ShaderText> texts_;
  std::map<std::vector<std::byte>, uint32_t> ids_;
  std::string link_error_;
};

}  // namespace shaderprobe::opengl
