#pragma once

#include <functional>

#include "capture/opengl/programs.h"

namespace shaderprobe::opengl {

/// Runs `draw` with the overrides of those shaders in effect, and leaves all as it was. A block
/// gets a changed copy of its buffer. What the driver has dropped from a program is passed over.
void with_overrides(const std::vector<UniformOverride>& overrides,
                    const std::multimap<uint64_t, GLuint>& programs_by_module,
                    const std::function<void()>& draw);

}  // namespace shaderprobe::opengl
