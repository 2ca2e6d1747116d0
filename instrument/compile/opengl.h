#pragma once

// OpenGL's shaders to SPIR-V, and back once they have probes.

#include <map>
#include <set>

#include "instrument/compile/driver_names.h"
#include "instrument/compile/glsl.h"

namespace shaderprobe {

/// What a shader's SPIR-V does not say of its GLSL.
struct OpenGlNotes {
  uint32_t version = 0;
  bool redeclares_per_vertex = false;
  /// `shared` or `packed`, by the name of the block. The SPIR-V lays these out as std140.
  std::map<std::string, std::string> block_layouts;
  /// The outputs that start with the framebuffer's value.
  std::set<std::string> fetched_outputs;
};

/// The shader objects of one stage, and what the program and the driver add to their meaning.
struct OpenGlStage {
  std::vector<GlslSource> sources;
  Stage stage = Stage::Vertex;
  bool is_es = false;
  DriverNames names;
  /// Those that the program gave its vertex inputs or fragment outputs, by name.
  std::map<std::string, uint32_t> locations;
};

struct OpenGlModule {
  spirv::Words words;
  OpenGlNotes notes;
};

/// Links the shader objects, with their lines and source. Throws CompileError.
OpenGlModule from_opengl(const OpenGlStage& stage);

/// GLSL with the names of instrument/opengl_names.h. `version` is the newest that the driver takes.
/// The record buffer's binding is the set that it was given. Throws InputError.
std::string to_opengl(const spirv::Words& words, const OpenGlNotes& notes, bool is_es,
                      uint32_t version);

}  // namespace shaderprobe
