// What a shader means is for the driver to say: its macros, limits, built-in uniforms and
// extensions.

#include <fmt/format.h>

#include "tests/opengl/drawing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

/// RenderDoc's own list lacks the extensions that it does not know.
bool driver_defines(const std::string& version, const std::string& macro) {
  const std::string text = version + "\n#ifndef " + macro + "\n#error\n#endif\nvoid main() {}\n";
  const char* start = text.c_str();
  const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
  glShaderSource(shader, 1, &start, nullptr);
  glCompileShader(shader);
  GLint is_compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
  return is_compiled == GL_TRUE;
}

void use_es(const std::string& fragment) {
  const bool is_old = fragment.starts_with("#version 100");
  const std::string vertex = is_old ? "attribute vec4 corner; void main() { gl_Position = corner; }"
                                    : "#version 300 es" + std::string(kCover).substr(12);
  glUseProgram(
      gl::link(gl::make_program({{GL_VERTEX_SHADER, {vertex}}, {GL_FRAGMENT_SHADER, {fragment}}})));
  const std::array<float, 6> corners = {-1, -1, 3, -1, -1, 3};
  gl::make_buffer(GL_ARRAY_BUFFER, corners.data(), sizeof corners);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
  glEnableVertexAttribArray(0);
}

void clear_and_draw() {
  glClearColor(0.25F, 0.5F, 0.75F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

TEST_F(OpenGl, BuiltInUniformsAndLimitsAreTheDrivers) {
  use(R"(#version 450
out vec4 color;
void main() { color = vec4(gl_DepthRange.near, gl_DepthRange.diff, gl_MaxVertexAttribs, gl_MinProgramTexelOffset); })");
  glDepthRange(0.25, 0.75);
  GLint attributes = 0, offset = 0;
  glGetIntegerv(GL_MAX_VERTEX_ATTRIBS, &attributes);
  glGetIntegerv(GL_MIN_PROGRAM_TEXEL_OFFSET, &offset);
  EXPECT_EQ(colour(capture(), 1, 1), Json({0.25, 0.5, attributes, offset}));
}

TEST_F(OpenGl, MacrosAreTheDrivers) {
  // glslang has only the second and the third.
  const std::array<std::string, 4> macros = {"GL_MESA_shader_integer_functions",
                                             "GL_GOOGLE_include_directive", "GL_NV_mesh_shader",
                                             "GL_ARB_clip_control_or_not"};
  std::string source = "#version 450\nout vec4 color;\nvoid main() {\n  color = vec4(0.0);\n";
  Json expected;
  for (size_t i = 0; i < macros.size(); ++i) {
    source +=
        fmt::format("#if defined({0}) && {0} == 1\n  color[{1}] = 1.0;\n#endif\n", macros[i], i);
    expected.push_back(driver_defines("#version 450", macros[i]) ? 1 : 0);
  }
  use(source + "}");
  EXPECT_EQ(colour(capture(), 1, 1), expected);
}

TEST_F(OpenGl, AnExtensionThatGlslangLacksAndALaterVersionHas) {
  use(R"(#version 330
#extension GL_ARB_arrays_of_arrays : require
out vec4 color;
void main() {
  float grid[2][2];
  grid[1][1] = floor(gl_FragCoord.x);
  color = vec4(grid[1][1], __VERSION__, 0.0, 1.0);
})");
  EXPECT_EQ(colour(capture(), 3, 1), Json({3, 330, 0, 1}));
}

TEST_F(OpenGl, AtomicCounters) {
  use({{GL_COMPUTE_SHADER, {R"(#version 450
layout(local_size_x = 1) in;
layout(binding = 1, offset = 4) uniform atomic_uint counter;
void main() {
  uint before = atomicCounterIncrement(counter);
  uint now = atomicCounter(counter);
  uint after = atomicCounterDecrement(counter);
})"}}});
  const std::array<uint32_t, 2> counters = {1, 7};
  glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 1,
                   gl::make_buffer(GL_ATOMIC_COUNTER_BUFFER, counters.data(), sizeof counters));
  const Json run = only(capture([] { glDispatchCompute(1, 1, 1); }), {"--thread", "0,0,0"});
  EXPECT_EQ(values(run, "before"), Json({7}));
  EXPECT_EQ(values(run, "now"), Json({8}));
  EXPECT_EQ(values(run, "after"), Json({7}));
}

/// Two layers of 8x8 with three mips. Returns each finding's count and size.
Json fetch_findings(const std::function<Capture()>& capture) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
  glTexStorage3D(GL_TEXTURE_2D_ARRAY, 3, GL_RGBA8, 8, 8, 2);
  const Json checked = shaderprobe({"check", capture().path, "--json"}).json();
  EXPECT_EQ(checked["events_checked"], 1);
  Json found = Json::array();
  for (const Json& each : checked["findings"])
    found.push_back({each["count"], find(each["operands"], "name", "size")["value"]});
  return found;
}

/// The lanes that stay out of the first branch have a mip of -1. Mip 2 has no texel 2, and there is
/// no mip 3.
constexpr const char* kFetches = R"(
uniform highp sampler2DArray tex;
out highp vec4 color;
void main() {
  int i = int(gl_FragCoord.x) % 4;
  color = vec4(0.0);
  if (i != 0) color = texelFetch(tex, ivec3(7 >> i - 1, 0, 1), i - 1);
  if (i != 3) color += texelFetch(tex, ivec3(2, 0, 1), i);
  color += texelFetch(tex, ivec3(0), i);
})";

TEST_F(OpenGl, EachLanesFetchIsHeldToItsOwnMip) {
  use(std::string("#version 450") + kFetches);
  EXPECT_EQ(fetch_findings([&] { return capture(); }), "[[10, [2, 2, 2]], [10, [0, 0, 2]]]"_json);
}

TEST_F(OpenGlEs, AFetchIsCheckedThoughMipsCannotBeCounted) {
  use_es(std::string("#version 300 es") + kFetches);
  EXPECT_EQ(fetch_findings([&] { return capture(); }), "[[10, [2, 2, 2]]]"_json);
}

TEST_F(OpenGl, AShaderThatReadsLittleOfTheRecordsStillLinks) {
  gl::draw_to_texture(GL_R16UI, 8, 5);
  use("#version 330\nout uint depth;\nvoid main() { depth = uint(gl_FragCoord.x); }");
  EXPECT_EQ(shaderprobe({"check", capture().path}).status, 0);
}

TEST_F(OpenGlEs, FramebufferFetchInBothItsForms) {
  const std::string start =
      "\n#extension GL_EXT_shader_framebuffer_fetch : require\nprecision highp float;\n";
  use_es("#version 300 es" + start + "inout vec4 color;\nvoid main() { color = color * 2.0; }");
  const Capture doubled = capture(clear_and_draw);
  EXPECT_EQ(colour(doubled, 1, 1), Json({0.5, 1.0, 1.5, 2.0}));
  EXPECT_EQ(shaderprobe({"check", doubled.path}).status, 0);
  use_es("#version 100" + start +
         "void main() { gl_FragData[0] = vec4(1.0); gl_FragData[0] += gl_LastFragData[0]; }");
  EXPECT_EQ(colour(capture(clear_and_draw), 1, 1), Json({1.25, 1.5, 1.75, 2.0}));
}

TEST_F(OpenGlEs, SeveralDrawBuffersInTheOldestVersion) {
  use_es(R"(#version 100
#extension GL_EXT_draw_buffers : require
void main() { gl_FragData[0] = vec4(0.5); gl_FragData[1] = vec4(0.25); })");
  const Json outputs = only(capture(), {"--pixel", "1,1"})["outputs"];
  EXPECT_THAT(outputs.dump(), HasSubstr("[[0.5,0.5,0.5,0.5],[0.25,0.25,0.25,0.25]"));
}

TEST_F(OpenGlEs, AConstantIsWorkedOutInFullPrecision) {
  use_es(R"(#version 300 es
precision mediump float;
out vec4 color;
void main() {
  const float index = 1.2;
  const vec4 ratios = vec4(1.0, 0.7, 0.3, 0.9) / index / index * 1.7 - 0.11;
  color = ratios * gl_FragCoord.w;
  color.x = (gl_FragCoord.ww * vec2(index, 0.0)).x * 1000.0 - 1200.0;
})");
  EXPECT_EQ(capture().profile()["fidelity"]["identical"], true);
}

TEST_F(OpenGl, ADeviceThatDoesNotReplayItIsRefused) {
  use("#version 450\nvoid main() {}");
  const Json info = shaderprobe_json({"info"});
  const std::string renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  EXPECT_EQ(info["opengl"].at(0)["renderer"], renderer);
  const Capture draw = capture();
  EXPECT_EQ(shaderprobe({"events", draw.path, "--device", renderer.substr(0, 6)}).status, 0);
  const test::Run other =
      shaderprobe({"events", draw.path, "--device", "0"}, {{"force_gl_renderer", "Another"}});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("replays on Another"));
}

}  // namespace
}  // namespace shaderprobe::test
