#include "captures/gpu/gpu.h"

#include <gmock/gmock.h>

#include "replay/os/process.h"
#include "tests/capture/inspect.h"
#include "tests/support/capturing_device.h"
#include "tests/support/shaders.h"

namespace shaderprobe::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

gpu::Shader glsl(const std::string& name, const std::string& body) {
  return {compile_glsl(name, "#version 450\n" + body)};
}

gpu::Shader pushed_value() {
  return glsl("a.frag", R"(layout(push_constant) uniform P { float value; };
    layout(location = 0) out vec4 color;
    void main() { color = vec4(value); })");
}

gpu::Image float_image(gpu::Device& device, uint32_t layers = 1) {
  return {device, {.format = VK_FORMAT_R32_SFLOAT, .layers = layers}};
}

TEST(Gpu, ComputeSeesEveryKindOfBinding) {
  gpu::Device device;
  const auto uniform = gpu::Buffer::holding<float>(device, {1});
  const auto first = gpu::Buffer::holding<float>(device, {20});
  const auto second = gpu::Buffer::holding<float>(device, {300}, {.device_local = true});
  const gpu::Image sampled = float_image(device);
  const gpu::Image stored = float_image(device);
  sampled.upload<float>({4000});
  gpu::Shader shader = glsl("a.comp", R"(layout(constant_id = 3) const int kExtra = 0;
    layout(binding = 0) uniform U { float u; };
    layout(binding = 1) buffer B { float v; } b[2];
    layout(binding = 2) uniform sampler2D t;
    layout(binding = 3, r32f) uniform image2D o;
    void main() {
      b[1].v += u + b[0].v + textureLod(t, vec2(0), 0).x + kExtra;
      imageStore(o, ivec2(0), vec4(-b[1].v));
    })");
  shader.constants = {{3, 50000}};
  const gpu::Pipeline pipeline(
      device, {.compute = shader,
               .bindings = {gpu::uniform_buffer(uniform), gpu::storage_buffers({first, second}),
                            gpu::sampled_image(sampled), gpu::storage_image(stored)},
               .sets = 8});
  device.submit([&](VkCommandBuffer cmd) { pipeline.dispatch(cmd, 1); });
  EXPECT_THAT(second.read<float>(), ElementsAre(54321));
  EXPECT_THAT(stored.read<float>(), ElementsAre(-54321));
}

TEST(Gpu, PassesOfEveryKindBlendAndReplay) {
  CapturingDevice device;
  const gpu::Image target = float_image(device);
  const gpu::Shader fragment = pushed_value();
  const auto file = device.capture([&] {
    for (const int kind : {0, 1, 2, 3}) {
      const bool secondary = (kind & 2) != 0;
      const gpu::Pass pass(device, {.colors = {target},
                                    .clear = kind == 0,
                                    .dynamic_rendering = (kind & 1) != 0,
                                    .secondary = secondary});
      const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                          .fragment = fragment,
                                          .blend = gpu::Blend::kAdd});
      const auto draw = [&](VkCommandBuffer cmd) {
        pipeline.push(cmd, static_cast<float>(1 << kind));
        pipeline.draw(cmd, 3);
      };
      VkCommandBuffer inner = pass.record_secondary(draw);
      device.submit([&](VkCommandBuffer cmd) {
        pass.run(cmd, [&] { secondary ? vkCmdExecuteCommands(cmd, 1, &inner) : draw(cmd); });
      });
    }
  });
  EXPECT_THAT(target.read<float>(), ElementsAre(1 + 2 + 4 + 8));
  EXPECT_EQ(inspect(file).draws, 4);
}

TEST(Gpu, DepthAndStencilAreTestedAndReadBack) {
  gpu::Device device;
  const gpu::Image target = float_image(device);
  const gpu::Image depth(device, {.format = VK_FORMAT_D32_SFLOAT_S8_UINT});
  const gpu::Pass pass(device, {.colors = {target}, .depth = depth});
  const VkStencilOpState count_hidden{.depthFailOp = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                      .compareOp = VK_COMPARE_OP_ALWAYS,
                                      .writeMask = 255};
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .fragment = pushed_value(),
                                      .depth_test = true,
                                      .stencil = count_hidden});
  device.submit([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      for (const float value : {7.F, 8.F, 9.F}) {
        pipeline.push(cmd, value);
        pipeline.draw(cmd, 3);
      }
    });
  });
  EXPECT_THAT(target.read<float>(), ElementsAre(7));
  EXPECT_THAT(depth.read<float>(), ElementsAre(0.5));
  EXPECT_THAT(depth.read<uint8_t>(VK_IMAGE_ASPECT_STENCIL_BIT), ElementsAre(2));
}

TEST(Gpu, MultiviewFillsEachLayer) {
  gpu::Device device;
  const gpu::Image target = float_image(device, 2);
  const gpu::Pass pass(device, {.colors = {target}, .view_mask = 3});
  const gpu::Shader fragment = glsl("a.frag", R"(#extension GL_EXT_multiview : require
    layout(location = 0) out float color;
    void main() { color = 5 + gl_ViewIndex; })");
  // Lavapipe 22.3 sends every view of a clipped triangle to layer 0, so this one is not clipped.
  const gpu::Shader vertex = glsl("a.vert", R"(void main() {
    gl_Position = vec4(gl_VertexIndex - 1, (gl_VertexIndex & 1) * 2 - 1, 0, 1);
  })");
  const gpu::Pipeline pipeline(pass, {.vertex = vertex, .fragment = fragment});
  device.submit([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); });
  EXPECT_THAT(target.read<float>(), ElementsAre(5, 6));
}

TEST(Gpu, FiveStagesDrawFromAVertexBufferToAMultisampledTarget) {
  gpu::Device device;
  const gpu::Image target(device, {.width = 2, .height = 2, .samples = VK_SAMPLE_COUNT_4_BIT});
  const gpu::Pass pass(device, {.colors = {target}});
  const auto corners = gpu::Buffer::holding<float>(device, {-1, -1, 3, -1, -1, 3});
  const gpu::GraphicsDescription description{
      .vertex = glsl("a.vert", "layout(location = 0) in vec4 p; void main() { gl_Position = p; }"),
      .tess_control = glsl("a.tesc", R"(layout(vertices = 3) out;
        void main() {
          gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
          gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 1;
        })"),
      .tess_eval = glsl("a.tese", R"(layout(triangles) in;
        void main() { gl_Position = gl_in[int(dot(gl_TessCoord, vec3(0, 1, 2)))].gl_Position; })"),
      .geometry = glsl("a.geom", R"(layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        void main() {
          for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; EmitVertex(); }
        })"),
      .fragment = pushed_value(),
      .attributes = {{VK_FORMAT_R32G32_SFLOAT}},
      .vertex_stride = 8,
      .sample_shading = true};
  const gpu::Pipeline pipeline(pass, description);
  device.submit([&](VkCommandBuffer cmd) {
    corners.bind_vertices(cmd);
    pipeline.push(cmd, 0.2F);
    pass.run(cmd, [&] { pipeline.draw(cmd, 3); });
  });
  EXPECT_THAT(target.read<uint8_t>(), Each(255 / 5));
}

TEST(Gpu, TwoDevicesAreCapturedInTurn) {
  CapturingDevice full;
  CapturingDevice bare({.bare = true});
  const Words words =
      compile_glsl("a.comp", "#version 450\nvoid main() {}", {"--target-env", "vulkan1.0"});
  const auto dispatches_found = [&](CapturingDevice& device, size_t times) {
    const gpu::Pipeline pipeline(device, {.compute = {words}});
    VkCommandBuffer cmd = device.record([&](VkCommandBuffer c) { pipeline.dispatch(c, 1); });
    return inspect(device.capture([&] { device.submit(std::vector(times, cmd)); })).dispatches;
  };
  EXPECT_EQ(dispatches_found(full, 1), 1);
  EXPECT_EQ(dispatches_found(bare, 2), 2);
  EXPECT_EQ(dispatches_found(full, 3), 3);
}

TEST(GpuValidation, TheTestsAboveGiveNoMessage) {
  const os::Output output =
      os::run({.arguments = {sibling_program("capture-tests"), "--gtest_filter=Gpu.*"},
               .environment = {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                               {"VK_LOADER_DEBUG", "layer"}}});
  EXPECT_TRUE(output.status.ok()) << output.out;
  EXPECT_THAT(output.err, HasSubstr("Insert instance layer \"VK_LAYER_KHRONOS_validation\""));
  EXPECT_THAT(output.out, Not(HasSubstr("Validation ")));
}

}  // namespace
}  // namespace shaderprobe::test
