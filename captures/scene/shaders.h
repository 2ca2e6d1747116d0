#pragma once

#include <cstdint>
#include <vector>

namespace shaderprobe::scene {

struct Shaders {
  std::vector<uint32_t> fullscreen_vert;
  std::vector<uint32_t> height_comp;
  std::vector<uint32_t> sky_frag;
  std::vector<uint32_t> terrain_frag;
  std::vector<uint32_t> terrain_vert;
  std::vector<uint32_t> tonemap_frag;
  std::vector<uint32_t> water_frag;
  std::vector<uint32_t> water_vert;
};

Shaders debug_shaders();
Shaders stripped_shaders();

}  // namespace shaderprobe::scene
