#include "tests/history/painting.h"

namespace shaderprobe::test {
namespace {

using WhyNothing = Painting;

TEST_F(WhyNothing, NamesEachWayInWhichADrawCanVanish) {
  const gpu::Pass pass(device, {.colors = {image("Scene")},
                                .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT_S8_UINT, 8, 8})});
  const gpu::Pipeline solid(pass, painter({.depth_test = true}));
  const gpu::Pipeline one_sided(pass, painter({.cull = VK_CULL_MODE_BACK_BIT}));
  const gpu::Pipeline stencilled(
      pass,
      painter({.depth_test = true, .stencil = VkStencilOpState{.compareOp = VK_COMPARE_OP_NEVER}}));
  const gpu::Pipeline added(pass, painter({.blend = gpu::Blend::kAdd}));
  const std::array<float, 4> red = {1, 0, 0, 1}, box = {1, 2, 4, 4};
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      paint(cmd, solid, {{0, 1, 0, 1}, box, 0.75});
      paint(cmd, solid, {red, {0, 0, 8, 4}});
      paint(cmd, solid, {red, box, 0.625});
      paint(cmd, solid, {red, {9, 0, 12, 8}});
      paint(cmd, solid, {red, {2, 0, 2, 8}});
      paint(cmd, solid, {{1, 1, 1, -1}, {0, 6, 2, 8}, 0.25});
      paint(cmd, stencilled, {red, {0, 3, 2, 5}, 0.625});
      paint(cmd, added, {{0, 0, 0, 0}, box});
      // One of these two is wound the other way.
      paint(cmd, one_sided, {red, {6, 6, 8, 8}});
      paint(cmd, one_sided, {{0, 0, 1, 1}, {6, 6, 4, 8}});
    });
  }));
  const auto of = [&](size_t draw) {
    return shaderprobe_json(capture.on("why", draw))["visibility"];
  };
  const Json overdrawn = of(0), behind = of(2), both_tests = of(6), first_side = of(8),
             other_side = of(9);
  EXPECT_EQ(overdrawn["written"], 6);
  EXPECT_EQ(overdrawn["hidden_by"], Json({capture.events[1]}));
  EXPECT_EQ(
      Json({behind["primitives"], behind["fragments"], behind["failed_depth"], behind["written"]}),
      Json({2, 6, 6, 0}));
  EXPECT_EQ(behind["bounds"], Json({1, 2, 3, 2}));
  EXPECT_EQ(behind["hidden_by"], Json({capture.events[1]}));
  EXPECT_EQ(of(3)["outside"], 2);
  EXPECT_EQ(of(4)["degenerate"], 2);
  EXPECT_EQ(of(5)["discarded"], 4);
  EXPECT_EQ(Json({both_tests["failed_depth"], both_tests["failed_stencil"]}), Json({2, 2}));
  EXPECT_THAT(shaderprobe(capture.on("why", 7)).out,
              testing::HasSubstr("shows nothing: it is blended away"));
  // The rasteriser says which.
  EXPECT_EQ(first_side["fragments"].get<int>() + other_side["fragments"].get<int>(), 4);
  for (const Json& side : {first_side, other_side})
    EXPECT_EQ(side["culled"], side["fragments"] == 0 ? 2 : 0);
}

TEST_F(WhyNothing, TellsTheTestsApartForAShaderWithManyInputs) {
  const gpu::Pass pass(device, {.colors = {image("Scene")},
                                .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT_S8_UINT, 8, 8})});
  const gpu::Pipeline solid(pass, painter({.depth_test = true}));
  gpu::GraphicsDescription description =
      painter({.depth_test = true, .stencil = VkStencilOpState{.compareOp = VK_COMPARE_OP_ALWAYS}});
  description.vertex = {compile_glsl("many.vert", R"(#version 450
layout(location = 0) out mat4 many;
void main() {
  many = mat4(1.0);
  gl_Position = vec4(2 * ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1, 0.75, 1.0);
})")};
  description.fragment = {compile_glsl("many.frag", R"(#version 450
layout(location = 0) in mat4 many;
layout(location = 0) out vec4 result;
void main() { result = many * vec4(1.0); })")};
  const gpu::Pipeline behind(pass, description);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      paint(cmd, solid, {{1, 0, 0, 1}, {0, 0, 8, 3}});
      behind.draw(cmd, 4);
    });
  }));
  const Json seen = shaderprobe_json(capture.on("why", 1))["visibility"];
  EXPECT_EQ(Json({seen["failed_depth"], seen["failed_stencil"], seen["written"]}),
            Json({8 * 3, 0, 8 * 5}));
}

}  // namespace
}  // namespace shaderprobe::test
