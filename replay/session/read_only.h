#pragma once

#include "instrument/spirv/module.h"
#include "instrument/values/value_json.h"

namespace shaderprobe {

/// RenderDoc lists every storage buffer and storage image as writable. This corrects the
/// `resources` of one shader of a state by what the shader declares. OpenGL's go by name, as a
/// program can change their bindings.
void mark_read_only(Json& resources, const spirv::Module& module, bool by_name);

}  // namespace shaderprobe
