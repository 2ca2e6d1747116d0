#pragma once

#include "instrument/passes/options.h"
#include "instrument/spirv/code.h"

namespace shaderprobe {

struct InvocationKey {
  KeyOf<spirv::Uint> key;
  /// The bits of gl_FragCoord.z, or 0.
  spirv::Uint depth;
  /// The patch of the grid that the invocation lies in. A quad or a workgroup lies in one patch,
  /// and so does a subgroup, nearly always.
  std::array<spirv::Uint, 3> patch;
  bool is_launch_id = false;
  /// Set if the fragment may cover several pixels.
  std::optional<spirv::Uint> shading_rate;
};

/// The side of a fragment shader's patch is 1 << kPatchBits pixels.
inline constexpr uint32_t kPatchBits = 4;

/// Reads the built-ins that name the invocation, declaring those that the entry point lacks.
InvocationKey read_key(spirv::Code& code, const spirv::EntryPoint& entry,
                       const ProbeOptions& options);

}  // namespace shaderprobe
