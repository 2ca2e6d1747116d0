#pragma once

#include "tests/support/replaying.h"

namespace shaderprobe::test {

/// Draws rectangles whose size follows from their number, the first instance, so that a test can
/// tell by a count or a value which draw ran. Rectangle N is 1 + N % 16 by 1 + N / 16 pixels, at
/// the top left, and has the colour (N, 0, 0, 1).
class Tiles {
 public:
  static constexpr uint32_t kSide = 16;

  static uint64_t area(uint32_t number) { return uint64_t{1 + number % 16} * (1 + number / 16); }

  static gpu::Pass pass(gpu::Device& device, gpu::PassDescription description = {},
                        VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
    description.colors = {gpu::Image(
        device, {VK_FORMAT_R32G32B32A32_SFLOAT, kSide, kSide, 1, samples, description.name})};
    return {device, description};
  }

  /// `number` is the GLSL for the rectangle's number.
  static gpu::GraphicsDescription description(const std::string& number = "gl_InstanceIndex") {
    static const Words fragment = compile_glsl("tile.frag", R"(#version 450
      layout(location = 0) flat in int number;
      layout(location = 0) out vec4 color;
      void main() {
        color = vec4(number, 0, 0, 1);
      })");
    const Words vertex = compile_glsl("tile.vert", R"(#version 460
      layout(location = 0) flat out int number;
      void main() {
        number = )" + number + R"(;
        vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
        gl_Position = vec4(corner * vec2(1 + number % 16, 1 + number / 16) / 8.0 - 1.0, 0.5, 1.0);
      })");
    return {.vertex = {vertex},
            .fragment = {fragment},
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
  }

  /// One pass that draws these rectangles.
  static Capture capture(CapturingDevice& device, const std::vector<uint32_t>& numbers,
                         uint32_t sets = 1) {
    const gpu::Pass tiles = pass(device);
    gpu::GraphicsDescription wanted = description();
    wanted.sets = sets;
    const gpu::Pipeline pipeline(tiles, wanted);
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      tiles.run(cmd, [&] {
        pipeline.bind(cmd);
        for (const uint32_t number : numbers) draw(cmd, number);
      });
    }));
  }

  static void draw(VkCommandBuffer cmd, uint32_t number) { vkCmdDraw(cmd, 4, 1, 0, number); }
};

}  // namespace shaderprobe::test
