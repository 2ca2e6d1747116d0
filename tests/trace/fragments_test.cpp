#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

const std::string kHead = "#version 450\nlayout(location = 0) out vec4 color;\n";

class Fragments : public Tracing {
 protected:
  /// Instance N covers the target at the depth `depths[N]`.
  static Words layers(const std::string& depths) {
    return compile_glsl("a.vert", R"(#version 450
layout(location = 0) flat out int instance;
void main() {
  instance = gl_InstanceIndex;
  float depths[] = {)" + depths + R"(};
  int corner = gl_VertexIndex % 3;
  gl_Position = vec4(vec2(corner & 1, corner >> 1) * 4.0 - 1.0, depths[instance], 1.0);
})");
  }

  static Words shader(const std::string& declarations, const std::string& body) {
    return compile_glsl("a.frag", kHead + declarations +
                                      "\nlayout(location = 0) flat in int instance;\n"
                                      "void main() {\n" +
                                      body + "\ncolor = vec4(instance);\n}");
  }

  Capture draw(const gpu::PassDescription& targets, const gpu::GraphicsDescription& description,
               uint32_t instances, uint32_t vertices = 3) {
    const gpu::Pass pass(device, targets);
    const gpu::Pipeline pipeline(pass, description);
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] { pipeline.draw(cmd, vertices, instances); });
    }));
  }

  /// Against a depth of 0.5.
  Capture draw_tested(const Words& fragment, const std::string& depths, uint32_t instances) {
    return draw({.colors = {target},
                 .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 8, 8}),
                 .clear_depth = {0.5, 0}},
                {.vertex = {layers(depths)}, .fragment = {fragment}, .depth_test = true},
                instances);
  }

  /// `rejected`, by instance.
  static Json verdicts(const Capture& capture) {
    Json found = Json::array();
    for (const Json& run : invocations(capture, {"--pixel", "3,3"})) {
      found[find(run["inputs"], "name", "instance")["value"].get<size_t>()] = run["rejected"];
    }
    return found;
  }

  gpu::Image target{device, {VK_FORMAT_R32G32B32A32_SFLOAT, 8, 8}};
};

TEST_F(Fragments, EachKindOfDiscardInACalleeKeepsTheRecordsBeforeIt) {
  for (const std::string word : {"discard", "terminateInvocation", "demote"}) {
    SCOPED_TRACE(word);
    const std::string source = R"(#version 450
#extension GL_EXT_terminate_invocation : enable
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) out vec4 color;
void cut(float x) {
  if (x < 2.0)
    )" + word + R"(;
}
void main() {
  float before = gl_FragCoord.x;
  cut(before);
  float after = before + 1.0;
  color = vec4(after);
})";
    const Json all = invocations(capture_fragments(device, compile_glsl("a.frag", source)),
                                 {"--rect", "1,0,2,1"});
    ASSERT_EQ(column(all, "discarded"), "[true, false]"_j);
    EXPECT_EQ(values(all[0], "before"), "[1.5]"_j);
    EXPECT_EQ(all[0]["steps"].back()["kind"], "discard");
    EXPECT_EQ(all[0]["steps"].back()["line"], 7);
    EXPECT_EQ(all[0]["outputs"], "[]"_j);
    EXPECT_EQ(output(all[1], "color"), "[3.5, 3.5, 3.5, 3.5]"_j);
  }
}

TEST_F(Fragments, DerivativesAndImplicitLodSurviveProbesAndHelpersAreNotCounted) {
  const gpu::Image texture(device, {VK_FORMAT_R32_SFLOAT, 2, 1});
  texture.upload<float>({5, 7});
  const Words fragment = compile_glsl("a.frag", kHead + R"(
layout(binding = 0) uniform sampler2D image;
void main() {
  float x = gl_FragCoord.x * 3.0;
  for (int i = 0; i < 2; ++i) x *= 2.0;
  float slope = dFdx(x);
  float texel = texture(image, gl_FragCoord.xy / 4.0).r;
  color = vec4(slope, texel, 0, 1);
})");
  // On a target of odd size, the last quads have helper lanes.
  const Capture capture = capture_fragments(device, fragment, 3, 3, {gpu::sampled_image(texture)});
  const Json run = only(capture, {"--pixel", "2,2"});
  EXPECT_EQ(output(run, "color"), "[12, 7, 0, 1]"_j);
  const Json read = find(steps(run, "read"), "name", "texture(image)");
  EXPECT_EQ(read["value"], "[7, 0, 0, 1]"_j);
  EXPECT_EQ(read["operand"]["value"], "[0.625, 0.625]"_j);
  EXPECT_EQ(invocations(capture, {"--when", "x > 0"}).size(), 9U);
}

TEST_F(Fragments, OverdrawAndInstancesAreEachAnInvocationInAStableOrder) {
  const Capture capture = draw(
      {.colors = {target}}, {.vertex = {layers("0.5, 0.5")}, .fragment = {shader("", "")}}, 2, 6);
  const Json all = invocations(capture, {"--pixel", "1,1"});
  ASSERT_EQ(column(all, "primitive"), "[0, 0, 1, 1]"_j);
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(output(all[i], "color")[0], i % 2);
  EXPECT_EQ(column(invocations(capture, {"--pixel", "1,1", "--primitive", "1"}), "primitive"),
            "[1, 1]"_j);
}

TEST_F(Fragments, EachShadedMsaaSampleIsAnInvocation) {
  const gpu::Image samples(device, {.width = 8, .height = 8, .samples = VK_SAMPLE_COUNT_4_BIT});
  const Capture capture = draw({.colors = {samples}},
                               {.vertex = {layers("0.5")},
                                .fragment = {shader("", "int s = gl_SampleID * 2;")},
                                .sample_shading = true},
                               1);
  const Json all = invocations(capture, {"--pixel", "1,1"});
  ASSERT_EQ(column(all, "sample"), "[0, 1, 2, 3]"_j);
  EXPECT_EQ(values(all[3], "s"), "[6]"_j);
}

TEST_F(Fragments, EachViewOfMultiviewIsAnInvocation) {
  const Words unclipped = compile_glsl("a.vert", R"(#version 450
void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 1.8 - 0.9, 0.5, 1); })");
  const Words fragment = compile_glsl("a.frag", R"(#version 450
#extension GL_EXT_multiview : require
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_ViewIndex); })");
  const gpu::Image views(device, {.width = 8, .height = 8, .layers = 2});
  const Json all = invocations(
      draw({.colors = {views}, .view_mask = 3}, {.vertex = {unclipped}, .fragment = {fragment}}, 1),
      {"--pixel", "2,2"});
  ASSERT_EQ(column(all, "layer"), "[0, 1]"_j);
  EXPECT_EQ(output(all[1], "color"), "[1, 1, 1, 1]"_j);
}

TEST_F(Fragments, ThoseHiddenByTheDepthTestAreTracedAndMarked) {
  EXPECT_EQ(verdicts(draw_tested(shader("", ""), "0.75, 0.25, 0.375, 0.125", 4)),
            "[true, false, true, false]"_j);
}

TEST_F(Fragments, ThoseHiddenByTheShadersOwnEarlyTestsAreTracedAndMarked) {
  const Words fragment = shader("layout(early_fragment_tests) in;", "");
  EXPECT_EQ(verdicts(draw_tested(fragment, "0.75, 0.25", 2)), "[true, false]"_j);
  EXPECT_EQ(verdicts(draw_tested(fragment, "0.75", 1)), "[true]"_j);
}

TEST_F(Fragments, AWrittenDepthDecidesWhetherTheyAreRejected) {
  const Capture capture =
      draw_tested(shader("", "gl_FragDepth = gl_FragCoord.x / 8.0;"), "0.25", 1);
  EXPECT_EQ(only(capture, {"--pixel", "1,1"})["rejected"], false);
  EXPECT_EQ(only(capture, {"--pixel", "6,1"})["rejected"], true);
  EXPECT_EQ(column(invocations(capture, {"--rect", "3,1,2,1"}), "rejected"), "[null, null]"_j);
}

TEST_F(Fragments, ADiscardedFragmentNeverMakesTheNextLookRejected) {
  const Json found =
      verdicts(draw_tested(shader("", "if (instance == 0) discard;"), "0.125, 0.25", 2));
  EXPECT_NE(found[1], true);
}

TEST_F(Fragments, AConditionDoesNotChangeWhichOfEqualFragmentsIsRejected) {
  const Capture capture = draw_tested(shader("", ""), "0.25, 0.25", 2);
  EXPECT_EQ(verdicts(capture), "[false, true]"_j);
  EXPECT_EQ(only(capture, {"--pixel", "3,3", "--when", "instance == 1"})["rejected"], true);
}

TEST_F(Fragments, ThoseHiddenByTheStencilTestAreTracedAndMarked) {
  const VkStencilOpState once = {.passOp = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                 .compareOp = VK_COMPARE_OP_EQUAL,
                                 .compareMask = 255,
                                 .writeMask = 255};
  const gpu::Image stencil(device, {VK_FORMAT_D32_SFLOAT_S8_UINT, 8, 8});
  EXPECT_EQ(
      verdicts(draw({.colors = {target}, .depth = stencil},
                    {.vertex = {layers("0.5, 0.5")}, .fragment = {shader("", "")}, .stencil = once},
                    2)),
      "[false, true]"_j);
}

}  // namespace
}  // namespace shaderprobe::test
