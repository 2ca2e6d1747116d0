#pragma once

#include "instrument/error.h"
#include "instrument/passes/runtime.h"

namespace shaderprobe {

class MissingFile : public InputError {
 public:
  using InputError::InputError;
};

/// The line of the shader that `wanted` names. Throws InputError unless code runs on it.
Location find_line(const Runtime& runtime, const LineName& wanted);

/// Calls `probe` at each place where the shader may have just finished with `line`. Its argument
/// is whether it has. Calls that the line makes are part of it.
void probe_after_line(Runtime& runtime, Location line,
                      const std::function<void(spirv::Bool)>& probe);

}  // namespace shaderprobe
