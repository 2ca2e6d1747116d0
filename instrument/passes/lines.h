#pragma once

#include "instrument/error.h"
#include "instrument/passes/runtime.h"

namespace shaderprobe {

class MissingFile : public InputError {
 public:
  using InputError::InputError;
};

/// The file whose path ends in `name`, or with no name the entry point's. Throws MissingFile.
uint32_t find_file(const SourceMap& map, const spirv::Function& entry, const std::string& name);

/// The line of the shader that `wanted` names. Throws InputError unless code runs on it.
Location find_line(const Runtime& runtime, const LineName& wanted);

/// Calls `probe` at each place where the shader may have just finished with `line`. Its argument
/// is whether it has. Calls that the line makes are part of it.
void probe_after_line(Runtime& runtime, Location line,
                      const std::function<void(spirv::Bool)>& probe);

}  // namespace shaderprobe
