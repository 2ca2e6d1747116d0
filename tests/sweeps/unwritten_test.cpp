#include "tests/sweeps/checking.h"

namespace shaderprobe::test {
namespace {

using Unwritten = Check;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Unwritten, IsFollowedThroughCopiesArgumentsAndResultsToTheOutput) {
  const Capture capture = shade(R"(float sum;
if (i < 6) sum = 0.0;
sum += x;
float copy = sum;
color = vec4(twice(copy), 1.0, 2.0, 3.0);)",
                                "float twice(float n) { return 2.0 * n; }");
  EXPECT_THAT(all_findings(capture), ElementsAre("8 unwritten 16"));
  EXPECT_EQ(at_line(8)["text"], "sum is unwritten, and reaches color");

  const Json invocation = capture.trace({"--pixel", "6,0"})["invocations"].at(0);
  for (const char* name : {"sum", "copy", "n"})
    EXPECT_EQ(values(invocation, name), "[null]"_j) << name;
  EXPECT_EQ(values(invocation, "twice", "exit"), "[null]"_j);
  EXPECT_EQ(output(invocation, "color"), "[null, 1, 2, 3]"_j);
  EXPECT_EQ(output(only(capture, {"--pixel", "5,0"}), "color"), Json({10, 1, 2, 3}));
}

TEST_F(Unwritten, IsReportedAtABranchAnAddressAndAStore) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint data[]; };
void fill(out uint value) { if (gl_LocalInvocationIndex != 3u) value = 1u; }
void main() {
  uint me = gl_LocalInvocationIndex, parts[4], filled;
  parts[me % 4u] = me;
  fill(filled);
  if (filled == 77u) data[8] = 1u;
  data[me] = parts[0];
  data[9] = data[parts[me < 7u ? me % 4u : 0u] % 2u + 10u];
})",
                                   std::vector<uint32_t>(16));
  EXPECT_THAT(all_findings(capture),
              ElementsAre("9 unwritten 1", "10 unwritten 6", "11 unwritten 1"));
}

TEST_F(Unwritten, WhatIsWrittenInTimeOrNeverUsedIsNoFinding) {
  EXPECT_THAT(all_findings(shade(R"(vec4 half_done; float late, table[4];
half_done.xy = vec2(x);
vec4 copy = half_done;
if (i < 4) late = 1.0;
for (int k = 0; k < 4; ++k) table[k] = x;
color.rg = copy.xy;
color.b = i < 4 ? late : table[i % 4];
color.a = mix(late, 1.0, i >= 4);)")),
              IsEmpty());
}

TEST_F(Unwritten, AnOutputMattersWhereItsTargetKeepsIt) {
  const Words fragment = compile_glsl("a.frag",
                                      "#version 450\nlayout(location = 0) out vec4 color;\nvoid "
                                      "main() { color.rg = gl_FragCoord.xy; }");
  const auto drawn_to = [&](VkFormat format) {
    const gpu::Pass pass(device, {{gpu::Image(device, {format, 4, 4})}});
    const gpu::Pipeline pipeline(pass,
                                 {.vertex = {fullscreen_vertex_shader()}, .fragment = {fragment}});
    return Capture(device.capture(
        [&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  };
  EXPECT_THAT(all_findings(drawn_to(VK_FORMAT_R32G32B32A32_SFLOAT)), ElementsAre("3 unwritten 16"));
  EXPECT_THAT(all_findings(drawn_to(VK_FORMAT_R32G32_SFLOAT)),
              ElementsAre("3 unwritten 16 masked"));
}

TEST_F(Unwritten, AVaryingMattersWhereAFragmentUsesIt) {
  const Words vertex = compile_glsl("a.vert", R"(#version 450
layout(location = 0) out vec2 place;
layout(location = 1) out float unread;
void main() {
  place.x = 1.0;
  gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
})");
  const auto read = [&](const std::string& value) {
    const gpu::Pass pass(device, {{gpu::Image(device, {.width = 4, .height = 4})}});
    const Words fragment =
        compile_glsl("a.frag",
                     "#version 450\nlayout(location = 0) in vec2 place;\nlayout(location = 0) out "
                     "vec4 color;\nvoid main() { color = vec4(" +
                         value + "); }");
    const gpu::Pipeline pipeline(pass, {.vertex = {vertex}, .fragment = {fragment}});
    return Capture(device.capture(
        [&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  };
  EXPECT_THAT(all_findings(read("place.y")), ElementsAre("5 unwritten 3"));
  EXPECT_THAT(all_findings(read("gl_FragCoord.x > 99.0 ? place.y : place.x")),
              ElementsAre("5 unwritten 3 masked"));
}

TEST_F(Unwritten, TheVaryingsOfAPrimitiveThatIsNeverDrawnAreMasked) {
  const Words vertex = compile_glsl("a.vert", R"(#version 450
layout(location = 0) out float shade;
void main() {
  gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
  if (gl_VertexIndex > 2) return;
  shade = 1.0;
  gl_Position.xy = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
})");
  const gpu::Pass pass(device, {{gpu::Image(device, {.width = 4, .height = 4})}});
  const Words fragment =
      compile_glsl("a.frag",
                   "#version 450\nlayout(location = 0) in float shade;\nlayout(location = 0) out "
                   "vec4 color;\nvoid main() { color = vec4(shade); }");
  const gpu::Pipeline pipeline(pass, {.vertex = {vertex}, .fragment = {fragment}});
  const Capture capture(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 6); }); }));
  EXPECT_THAT(all_findings(capture), ElementsAre("6 unwritten 3 masked"));
}

}  // namespace
}  // namespace shaderprobe::test
