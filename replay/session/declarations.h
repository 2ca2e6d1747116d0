#pragma once

#include "instrument/values/value_json.h"
#include "replay/target/shader.h"

namespace shaderprobe {

/// The variables behind a resource or a block of constants in a state. Several may share a binding.
std::vector<const spirv::Instruction*> variables_of(const spirv::Module& module, const Json& entry,
                                                    bool by_name);

/// Corrects one shader's entry in a state by what the shader declares. RenderDoc lists every
/// storage buffer and storage image as writable, and has names of its own for what the module does
/// not name; those become the names in traces and decompiled source. OpenGL's resources are found
/// `by_name`, as a program can change their bindings.
void match_declarations(Json& listed, Shader& shader, bool by_name);

}  // namespace shaderprobe
