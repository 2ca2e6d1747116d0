#pragma once

#include <functional>
#include <optional>

#include "instrument/error.h"
#include "instrument/spirv/instruction.h"
#include "instrument/stage.h"

namespace shaderprobe {

class CompileError : public InputError {
 public:
  struct Diagnostic {
    std::string file;
    uint32_t line = 0;  ///< 0 if it concerns no line.
    std::string text;
  };

  CompileError(const std::string& file, std::vector<Diagnostic> found);

  std::string file;
  std::vector<Diagnostic> diagnostics;
};

struct GlslSource {
  std::string name;
  std::string text;
  /// The text of a file that it includes, by its path from the same place as `name`.
  std::function<std::optional<std::string>(const std::string& path)> include;
};

/// Compiles `main` for Vulkan, as the entry point `entry`, with its lines and source. `version` is
/// SPIR-V's, as in a module's header. Throws CompileError.
spirv::Words compile_glsl_source(const GlslSource& source, Stage stage, const std::string& entry,
                                 uint32_t version);

}  // namespace shaderprobe
