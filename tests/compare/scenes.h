#pragma once

#include <fmt/format.h>

#include "tests/history/painting.h"

namespace shaderprobe::test {

/// Frames of flat rectangles, and then a pass that doubles their colours.
class Scenes : public Painting {
 protected:
  struct Scene {
    /// A floor, and a box of 2x3 pixels in front of it.
    std::vector<Paint> paints = {{{0.25, 0.25, 0.25, 1}}, {{0.5, 0.25, 0, 1}, {1, 2, 3, 5}, 0.25}};
    /// Drawn last, and added to the colour. It writes no depth.
    std::optional<Paint> veil;
    gpu::Blend veil_blend = gpu::Blend::kAdd;
    float clear = 0;
    // Of the last pass. Its `time` is read, and multiplied by a zero.
    float time = 1, gain = 2;
    int32_t passes = 1;
    std::string last_line = "result = colour * gain + lift;";
    float lift = 0, offset = 0;
  };

  Capture draw(const Scene& scene) {
    const gpu::Image lit = image("Lit <b>"), table(device, {VK_FORMAT_R32_SFLOAT});
    table.upload(std::vector{scene.lift});
    const gpu::Buffer offsets = gpu::Buffer::holding(device, std::vector{0.0F, scene.offset});
    const gpu::Pass first(device, {.colors = {lit},
                                   .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 8, 8}),
                                   .clear_color = {{scene.clear, 0, 0, 1}}});
    const gpu::Pass last(device, {{image("Screen")}});
    const gpu::Pipeline solid(first, painter({.depth_test = true})),
        veil(first, painter({.depth_test = true, .depth_write = false, .blend = scene.veil_blend}));
    const gpu::Pipeline tone = screen_pass(last, R"(layout(binding = 0) uniform sampler2D lit;
layout(binding = 1) uniform sampler2D table;
layout(binding = 2) readonly buffer B { float offsets[]; };
layout(push_constant) uniform P { float time, speed, gain; int passes; };
void main() {
  vec4 colour = texelFetch(lit, ivec2(gl_FragCoord.xy), 0);
  float lift = texelFetch(table, ivec2(0), 0).r + time * speed + offsets[int(gl_FragCoord.x) / 4];
  for (int i = 0; i < passes; ++i) lift = max(lift, -1.0);
  )" + scene.last_line + "\n}",
                                           {gpu::sampled_image(lit), gpu::sampled_image(table),
                                            gpu::storage_buffer(offsets)});
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      first.run(cmd, [&] {
        for (const Paint& each : scene.paints) paint(cmd, solid, each);
        if (scene.veil) paint(cmd, veil, *scene.veil);
      });
      tone.push(cmd, std::array{scene.time, 0.0F, scene.gain, std::bit_cast<float>(scene.passes)});
      last.run(cmd, [&] { tone.draw(cmd, 3); });
    }));
  }

  /// The usual scene a moment later, with another colour for the box.
  static Scene recoloured() {
    Scene scene{.time = 2};
    scene.paints[1].colour = {0, 0.5, 0, 1};
    return scene;
  }

  /// `diff` must exit with `status`.
  static Json diff(const Capture& old, const Capture& now, int status, Arguments more = {}) {
    more.insert(more.begin(), {"diff", old.path, now.path, "--json"});
    const test::Run run = shaderprobe(more);
    EXPECT_EQ(run.status, status) << run.err;
    return run.json();
  }

  /// Each of its changes as its kind, its name and both values.
  static Json changes(const Json& cause) {
    Json list = Json::array();
    for (const Json& each : cause.at("changes"))
      list.push_back(Json::array({each["kind"], each["name"], each["a"], each["b"]}));
    return list;
  }
};

}  // namespace shaderprobe::test
