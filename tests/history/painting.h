#pragma once

#include <gmock/gmock.h>

#include "captures/gpu/commands.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {

/// Frames of 8x8 floats, painted with flat rectangles.
class Painting : public Tracing {
 protected:
  struct Paint {
    std::array<float, 4> colour;
    /// Left, top, right and bottom, in pixels.
    std::array<float, 4> box = {0, 0, 8, 8};
    float depth = 0.5;
  };

  gpu::Image image(const std::string& name, VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
    return {device, {VK_FORMAT_R32G32B32A32_SFLOAT, 8, 8, 1, samples, name}};
  }

  /// It discards what has a negative alpha.
  static gpu::GraphicsDescription painter(gpu::GraphicsDescription state = {}) {
    const std::string block =
        "#version 450\nlayout(push_constant) uniform Paint { vec4 colour; vec4 box; float depth; "
        "};\n";
    static const Words vertex = compile_glsl("paint.vert", block + R"(void main() {
  vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(mix(box.xy, box.zw, corner) / 4.0 - 1.0, depth, 1.0);
})");
    static const Words fragment =
        compile_glsl("paint.frag", block + R"(layout(location = 0) out vec4 result;
void main() {
  if (colour.a < 0.0) discard;
  result = colour;
})");
    state.vertex = {vertex};
    state.fragment = {fragment};
    state.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    return state;
  }

  static void paint(VkCommandBuffer cmd, const gpu::Pipeline& pipeline, const Paint& what) {
    pipeline.push(cmd, what);
    pipeline.draw(cmd, 4);
  }

  static gpu::Pipeline screen_pass(const gpu::Pass& pass, const std::string& body,
                                   const std::vector<gpu::Binding>& bindings) {
    const Words fragment =
        compile_glsl("pass.frag", "#version 450\nlayout(location = 0) out vec4 result;\n" + body);
    return {pass,
            {.vertex = {fullscreen_vertex_shader()}, .fragment = {fragment}, .bindings = bindings}};
  }

  static Json ask(const std::string& command, const Capture& capture, Arguments more) {
    more.insert(more.begin(), {command, capture.path});
    return shaderprobe_json(more);
  }
};

}  // namespace shaderprobe::test
