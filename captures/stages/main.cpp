// Draws a small picture with mesh shaders or with rays, for live mode to probe.

#include <iostream>

#include "captures/gpu/gpu.h"

namespace shaderprobe::stages {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t kSide = 64;

const Words kStairsTask = {
#include "stairs.task.inc"
};
const Words kStairsMesh = {
#include "stairs.mesh.inc"
};
const Words kStairsFragment = {
#include "stairs.frag.inc"
};
const Words kCamera = {
#include "camera.rgen.inc"
};
const Words kSky = {
#include "sky.rmiss.inc"
};
const Words kWallAnyHit = {
#include "wall.rahit.inc"
};
const Words kWallHit = {
#include "wall.rchit.inc"
};
const Words kBallIntersection = {
#include "ball.rint.inc"
};
const Words kBallHit = {
#include "ball.rchit.inc"
};
const Words kShade = {
#include "shade.rcall.inc"
};

void draw_stairs(gpu::Device& device, const gpu::Image& picture) {
  const gpu::Pass pass(device, {.colors = {picture}});
  const gpu::Pipeline pipeline(
      pass, {.fragment = {kStairsFragment}, .task = {kStairsTask}, .mesh = {kStairsMesh}});
  device.submit([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vkCmdDrawMeshTasksEXT(cmd, 4, 1, 1);
    });
  });
}

void trace_rays(gpu::Device& device, const gpu::Image& picture) {
  const gpu::Shape wall{{{32, -128, 8}, {32, 192, 8}, {-128, 32, 8}}};
  const gpu::Shape box_of_ball{{{38, 22, 10}, {59, 43, 30}}};
  const auto pipeline = gpu::Pipeline::for_rays(
      device,
      {.generation = {kCamera},
       .misses = {{kSky}},
       .hits = {{.closest_hit = {kWallHit}, .any_hit = {kWallAnyHit}},
                {.closest_hit = {kBallHit}, .intersection = {kBallIntersection}}},
       .callables = {{kShade}},
       .bindings = {gpu::ray_scene(device, {wall, box_of_ball}), gpu::storage_image(picture)}});
  device.submit([&](VkCommandBuffer cmd) { pipeline.trace(cmd, kSide, kSide); });
}

}  // namespace
}  // namespace shaderprobe::stages

int main(int argc, char** argv) try {
  using namespace shaderprobe;
  const std::string kind = argc > 1 ? argv[1] : "";
  if ((kind != "mesh" && kind != "rays") || argc > 3) {
    std::cerr << "usage: shaderprobe-stages mesh|rays [PICTURE.png]\n";
    return 2;
  }
  gpu::Device device({.mesh_shaders = kind == "mesh", .ray_tracing = kind == "rays"});
  const gpu::Image picture(device,
                           {.width = stages::kSide, .height = stages::kSide, .name = "Picture"});
  (kind == "mesh" ? stages::draw_stairs : stages::trace_rays)(device, picture);
  if (argc == 3) gpu::write_png(argv[2], picture);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "shaderprobe-stages: " << error.what() << '\n';
  return 1;
}
