// What glslang's SPIR-V of an OpenGL shader still lacks.
#pragma once

#include "instrument/compile/opengl.h"
#include "instrument/spirv/module.h"

namespace shaderprobe {

struct OpenBlock {
  std::string name;
  std::string layout;  ///< `shared` or `packed`.
  bool is_buffer;
};

std::vector<OpenBlock> blocks_without_offsets(const spirv::Module& module);

/// With the shader's own text, its locations, the values that fetched outputs start with, and the
/// full precision of what were `constants`.
spirv::Words finish_opengl_module(const spirv::Module& module, const OpenGlStage& stage,
                                  const OpenGlNotes& notes, const std::set<std::string>& constants);

}  // namespace shaderprobe
