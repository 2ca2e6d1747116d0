#include "captures/scene/scene.h"

#include "captures/scene/constants.h"

namespace shaderprobe::scene {
namespace {

using Bindings = std::vector<gpu::Binding>;

constexpr uint32_t kMapSize = 256;
constexpr uint32_t kGroupSize = 8;
constexpr uint32_t kGridCells = 128;

template <typename Block>
gpu::Binding uniform(gpu::Device& device, const Block& block, const char* name) {
  return gpu::uniform_buffer(gpu::Buffer::holding<Block>(device, {block}, {.name = name}));
}

gpu::Image image(gpu::Device& device, VkFormat format, uint32_t width, uint32_t height,
                 const char* name) {
  return {device, {.format = format, .width = width, .height = height, .name = name}};
}

float aspect(const gpu::Image& target) {
  return static_cast<float>(target.description().width) /
         static_cast<float>(target.description().height);
}

gpu::Pipeline make_heights(gpu::Device& device, const Shaders& shaders, const gpu::Image& map) {
  return {device,
          {.compute = {.words = shaders.height_comp, .name = "height.comp"},
           .bindings = {uniform(device, Landscape{}, "Landscape"), gpu::storage_image(map)},
           .name = "Height map"}};
}

gpu::Pipeline make_terrain(const gpu::Pass& pass, const Shaders& shaders, const Bindings& ground) {
  return {pass,
          {.vertex = {.words = shaders.terrain_vert, .name = "terrain.vert"},
           .fragment = {.words = shaders.terrain_frag, .name = "terrain.frag"},
           .bindings = ground,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
           .depth_test = true,
           .name = "Terrain"}};
}

gpu::Pipeline make_sky_pipeline(const gpu::Pass& pass, const Shaders& shaders, float aspect,
                                bool overcast) {
  Sky sky = make_sky(aspect);
  if (overcast) sky.cloud_cover = 0.7F;
  return {pass,
          {.vertex = {.words = shaders.fullscreen_vert, .name = "fullscreen.vert"},
           .fragment = {.words = shaders.sky_frag, .name = "sky.frag"},
           .bindings = {uniform(pass.device(), sky, "Sky")},
           .depth_test = true,
           .depth_write = false,
           .depth_compare = VK_COMPARE_OP_LESS_OR_EQUAL,
           .name = "Sky"}};
}

gpu::Pipeline make_water(const gpu::Pass& pass, const Shaders& shaders, const Bindings& ground) {
  return {pass,
          {.vertex = {.words = shaders.water_vert, .name = "water.vert"},
           .fragment = {.words = shaders.water_frag, .name = "water.frag"},
           .bindings = ground,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
           .depth_test = true,
           .blend = gpu::Blend::kAlpha,
           .name = "Water"}};
}

gpu::Pipeline make_tone_map(const gpu::Pass& pass, const Shaders& shaders,
                            const gpu::Image& radiance) {
  return {pass,
          {.vertex = {.words = shaders.fullscreen_vert, .name = "fullscreen.vert"},
           .fragment = {.words = shaders.tonemap_frag, .name = "tonemap.frag"},
           .bindings = {uniform(pass.device(), Grading{}, "Grading"), gpu::sampled_image(radiance)},
           .name = "Tone map"}};
}

}  // namespace

Scene::Scene(gpu::Device& device, const Shaders& shaders, uint32_t width, uint32_t height,
             bool overcast)
    : height_map_(image(device, VK_FORMAT_R32_SFLOAT, kMapSize, kMapSize, "Height map")),
      radiance_(image(device, VK_FORMAT_R16G16B16A16_SFLOAT, width, height, "Radiance")),
      depth_(image(device, VK_FORMAT_D32_SFLOAT, width, height, "Depth")),
      picture_(image(device, VK_FORMAT_R8G8B8A8_UNORM, width, height, "Picture")),
      world_pass_(device, {.colors = {radiance_}, .depth = depth_, .name = "World"}),
      display_pass_(device, {.colors = {picture_}, .name = "Display"}),
      ground_bindings_{uniform(device, make_view(aspect(picture_)), "View"),
                       gpu::sampled_image(height_map_, VK_FILTER_LINEAR)},
      heights_(make_heights(device, shaders, height_map_)),
      terrain_(make_terrain(world_pass_, shaders, ground_bindings_)),
      sky_(make_sky_pipeline(world_pass_, shaders, aspect(picture_), overcast)),
      water_(make_water(world_pass_, shaders, ground_bindings_)),
      tone_map_(make_tone_map(display_pass_, shaders, radiance_)) {}

void Scene::record_world(VkCommandBuffer cmd) const {
  {
    const gpu::Marker marker(cmd, "Terrain");
    terrain_.push(cmd, kGridCells);
    terrain_.draw(cmd, 2 * (kGridCells + 1), kGridCells);
  }
  {
    const gpu::Marker marker(cmd, "Sky");
    sky_.draw(cmd, 3);
  }
  const gpu::Marker marker(cmd, "Water");
  water_.draw(cmd, 4);
}

void Scene::record(VkCommandBuffer cmd) const {
  {
    const gpu::Marker marker(cmd, "Height map");
    heights_.dispatch(cmd, kMapSize / kGroupSize, kMapSize / kGroupSize);
  }
  {
    const gpu::Marker marker(cmd, "World");
    world_pass_.run(cmd, [&] { record_world(cmd); });
  }
  const gpu::Marker marker(cmd, "Tone map");
  display_pass_.run(cmd, [&] { tone_map_.draw(cmd, 3); });
}

}  // namespace shaderprobe::scene
