#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "instrument/spirv/module.h"

namespace shaderprobe {

using DebugOp = NonSemanticShaderDebugInfo100Instructions;
inline constexpr DebugOp kNotDebugInfo = NonSemanticShaderDebugInfo100InstructionsMax;

/// Which instruction of NonSemantic.Shader.DebugInfo this is. Its operands start at word 5.
DebugOp debug_op(const spirv::Module& module, const spirv::Instruction& instruction);

/// The text of an OpString.
std::optional<std::string> string_of(const spirv::Module& module, spirv::Id id);

struct DebugPart {
  std::string suffix;  ///< As in `.lights[2].x`.
  spirv::Id type;
};

/// The part of a variable that a DebugValue's indexes name, if they name one.
std::optional<DebugPart> debug_part(const spirv::Module& module, spirv::Id debug_type,
                                    std::span<const spirv::Id> indexes);

/// False if a value of `type` cannot be what `debug_type` describes.
bool debug_type_fits(const spirv::Module& module, spirv::Id debug_type, spirv::Id type);

}  // namespace shaderprobe
