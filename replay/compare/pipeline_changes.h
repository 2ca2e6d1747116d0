#pragma once

#include "replay/compare/frame_pair.h"

namespace shaderprobe {

/// The fixed-function state that differs between two draws, as far as it is switched on.
std::vector<Alteration> compare_states(FramePair& pair, const Both<uint32_t>& events);

/// The shaders that differ, each with its patch.
std::vector<Alteration> compare_shaders(FramePair& pair, const Both<uint32_t>& events);

}  // namespace shaderprobe
