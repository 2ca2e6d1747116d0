// Compiled once for each variant of the shaders; SCENE_SHADERS names the function.

#include "captures/scene/shaders.h"

namespace shaderprobe::scene {

Shaders SCENE_SHADERS() {
  Shaders shaders;
  shaders.fullscreen_vert = {
#include "fullscreen.vert.inc"
  };
  shaders.height_comp = {
#include "height.comp.inc"
  };
  shaders.sky_frag = {
#include "sky.frag.inc"
  };
  shaders.terrain_frag = {
#include "terrain.frag.inc"
  };
  shaders.terrain_vert = {
#include "terrain.vert.inc"
  };
  shaders.tonemap_frag = {
#include "tonemap.frag.inc"
  };
  shaders.water_frag = {
#include "water.frag.inc"
  };
  shaders.water_vert = {
#include "water.vert.inc"
  };
  return shaders;
}

}  // namespace shaderprobe::scene
