#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

class Stages : public Tracing {
 protected:
  Capture draw(const gpu::GraphicsDescription& description, const gpu::Commands& commands) {
    const gpu::Pipeline pipeline(pass, description);
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] {
        pipeline.bind(cmd);
        commands(cmd);
      });
    }));
  }

  gpu::Image target{device, {VK_FORMAT_R32G32B32A32_SFLOAT, 8, 8}};
  gpu::Pass pass{device, {.colors = {target}}};
  Words white = compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1); })");
  /// Two primitives, each of which covers the target.
  Words corners = compile_glsl("a.vert", R"(#version 450
layout(location = 0) out int id;
void main() {
  id = gl_VertexIndex * 10;
  int corner = gl_VertexIndex % 3;
  gl_Position = vec4(vec2(corner & 1, corner >> 1) * 4.0 - 1.0, 0.5, 1.0);
})");
  gpu::Commands six = [](VkCommandBuffer cmd) { vkCmdDraw(cmd, 6, 1, 0, 0); };
};

TEST_F(Stages, IndexedAndInstancedVertices) {
  const auto vertices = gpu::Buffer::holding<float>(device, {0, 0, -1, -1, 3, -1, -1, 3, 3, 3});
  const auto indices = gpu::Buffer::holding<uint32_t>(device, {0, 1, 2, 2, 1, 3});
  const Capture capture = draw({.vertex = {compile_glsl("a.vert", R"(#version 450
layout(location = 0) in vec2 corner;
layout(location = 3) out ivec2 ids;
void main() {
  ids = ivec2(gl_VertexIndex, gl_InstanceIndex);
  gl_Position = vec4(corner, 0.5, 1.0);
})")},
                                .fragment = {white},
                                .attributes = {{VK_FORMAT_R32G32_SFLOAT}},
                                .vertex_stride = 8},
                               [&](VkCommandBuffer cmd) {
                                 vertices.bind_vertices(cmd);
                                 indices.bind_indices(cmd);
                                 vkCmdDrawIndexed(cmd, 6, 2, 0, 1, 5);
                               });
  const Json run = only(capture, {"--vertex", "2", "--instance", "6"});
  EXPECT_EQ(find(run["inputs"], "name", "corner")["value"], "[3, -1]"_j);
  EXPECT_EQ(run["outputs"][0]["location"], 3);
  EXPECT_EQ(run["outputs"][0]["value"], "[2, 6]"_j);
  EXPECT_EQ(output(run, "gl_Position"), "[3, -1, 0.5, 1]"_j);
  EXPECT_EQ(output(only(capture, {"--vertex", "4"}), "ids"), "[4, 5]"_j);
}

TEST_F(Stages, TessellationAndSeveralStagesInOneRun) {
  const Capture capture = draw({.vertex = {corners},
                                .tess_control = {compile_glsl("a.tesc", R"(#version 450
layout(vertices = 3) out;
layout(location = 0) in int id[];
layout(location = 0) out int raised[];
void main() {
  int mine = id[gl_InvocationID];
  raised[gl_InvocationID] = mine + 1;
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  for (int i = 0; i < 3; ++i) gl_TessLevelOuter[i] = 1.0;
  gl_TessLevelInner[0] = 1.0;
})")},
                                .tess_eval = {compile_glsl("a.tese", R"(#version 450
layout(triangles) in;
layout(location = 0) in int raised[];
void main() {
  int corner = int(gl_TessCoord.y + 2.0 * gl_TessCoord.z);
  int picked = raised[corner];
  gl_Position = gl_in[corner].gl_Position;
})")},
                                .fragment = {white}},
                               six);
  const Json all =
      invocations(capture, {"--primitive", "1", "--stage", "tess-eval", "--stage", "tess-control"});
  ASSERT_EQ(column(all, "stage"), R"(["tess-control", "tess-control", "tess-control",
                                      "tess-eval", "tess-eval", "tess-eval"])"_j);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(values(all[i], "mine")[0], 30 + 10 * i);
    EXPECT_EQ(output(all[i], "raised[" + std::to_string(i) + "]"), 31 + 10 * i);
    const int corner = values(all[3 + i], "corner")[0];
    EXPECT_EQ(values(all[3 + i], "picked")[0], 31 + 10 * corner);
  }
}

TEST_F(Stages, GeometryEmitsVerticesAndFragmentsReadNoPrimitiveIdThatItDoesNotWrite) {
  const Capture capture = draw({.vertex = {corners},
                                .geometry = {compile_glsl("a.geom", R"(#version 450
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in int id[];
layout(location = 0) out int tag;
void main() {
  for (int i = 0; i < 3; ++i) {
    tag = id[i] + gl_InvocationID;
    gl_Position = gl_in[i].gl_Position;
    EmitVertex();
  }
  EndPrimitive();
})")},
                                .fragment = {white}},
                               six);
  const Json all = invocations(capture, {"--primitive", "1", "--stage", "geometry"});
  ASSERT_EQ(column(all, "invocation"), "[0, 1]"_j);
  EXPECT_EQ(column(steps(all[1], "emit"), "name"),
            R"(["vertex", "vertex", "vertex", "primitive"])"_j);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(output(all[1]["vertices"][i], "tag"), 31 + 10 * i);
  EXPECT_EQ(output(all[1]["vertices"][1], "gl_Position"), "[3, -1, 0.5, 1]"_j);
  EXPECT_EQ(column(invocations(capture, {"--pixel", "1,1"}), "primitive"),
            "[null, null, null, null]"_j);
}

TEST_F(Stages, OneModuleWithOneNameTwiceAndASharedCalleeProbesOnlyTheBoundEntryPoint) {
  const Words both = assemble(R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %vertex "main" %index %position
OpEntryPoint Fragment %unused "other" %color
OpEntryPoint Fragment %fragment "main" %color
OpExecutionMode %unused OriginUpperLeft
OpExecutionMode %fragment OriginUpperLeft
OpName %scale "scale"
OpDecorate %index BuiltIn VertexIndex
OpDecorate %position BuiltIn Position
OpDecorate %color Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%scale_fn = OpTypeFunction %float %int
%in_int = OpTypePointer Input %int
%out_vec4 = OpTypePointer Output %vec4
%index = OpVariable %in_int Input
%position = OpVariable %out_vec4 Output
%color = OpVariable %out_vec4 Output
%i1 = OpConstant %int 1
%i5 = OpConstant %int 5
%f1 = OpConstant %float 1
%f4 = OpConstant %float 4
%scale = OpFunction %float None %scale_fn
%n = OpFunctionParameter %int
%l0 = OpLabel
%real = OpConvertSToF %float %n
%wide = OpFMul %float %real %f4
%moved = OpFSub %float %wide %f1
OpReturnValue %moved
OpFunctionEnd
%vertex = OpFunction %void None %fn
%l1 = OpLabel
%id = OpLoad %int %index
%low = OpBitwiseAnd %int %id %i1
%high = OpShiftRightLogical %int %id %i1
%x = OpFunctionCall %float %scale %low
%y = OpFunctionCall %float %scale %high
%corner = OpCompositeConstruct %vec4 %x %y %f1 %f1
OpStore %position %corner
OpReturn
OpFunctionEnd
%unused = OpFunction %void None %fn
%l2 = OpLabel
%u = OpFunctionCall %float %scale %i1
OpReturn
OpFunctionEnd
%fragment = OpFunction %void None %fn
%l3 = OpLabel
%r = OpFunctionCall %float %scale %i5
%shade = OpCompositeConstruct %vec4 %r %f1 %f1 %f1
OpStore %color %shade
OpReturn
OpFunctionEnd)");
  const Capture capture = draw({.vertex = {both}, .fragment = {both}},
                               [](VkCommandBuffer cmd) { vkCmdDraw(cmd, 3, 1, 0, 0); });
  EXPECT_EQ(values(only(capture, {"--pixel", "2,2"}), "scale", "exit"), "[19]"_j);
  const Json all = invocations(capture, {"--vertex", "1", "--pixel", "2,2"});
  ASSERT_EQ(column(all, "stage"), R"(["vertex", "fragment"])"_j);
  EXPECT_EQ(values(all[0], "scale", "exit"), "[3, -1]"_j);
  EXPECT_EQ(all[1]["outputs"][0]["value"], "[19, 1, 1, 1]"_j);
}

}  // namespace
}  // namespace shaderprobe::test
