#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "instrument/compile/glsl.h"
#include "instrument/compile/opengl.h"
#include "instrument/source/glsl_writer.h"

namespace shaderprobe {

/// Runs glslang and SPIRV-Cross in a process of their own, since a shader can crash or hang either.
/// The process starts at the first call, and again after a crash. Use it from one thread.
///
/// Each call does and throws what the function of its name in instrument/ does. A crash or a
/// time-out is an error like any other that the shader causes.
class Compiler {
 public:
  /// As in WorkerOptions.
  Compiler(std::chrono::milliseconds timeout, const std::atomic<bool>* cancel);
  ~Compiler();

  spirv::Words compile_glsl_source(const GlslSource& source, Stage stage, const std::string& entry,
                                   uint32_t version);
  OpenGlModule from_opengl(const OpenGlStage& stage);
  std::string to_opengl(const spirv::Words& words, const OpenGlNotes& notes, bool is_es,
                        uint32_t version);
  Glsl write_glsl(const GlslRequest& request);

 private:
  class Connection;

  std::unique_ptr<Connection> connection_;
};

}  // namespace shaderprobe
