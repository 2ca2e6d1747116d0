#include "replay/os/files.h"
#include "tests/opengl/drawing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

/// Row y from the top loops y times, and makes a NaN in column 7.
constexpr const char* kRows = R"(#version 450
out vec4 color;
float halve(float value) { return value / 2.0; }
void main() {
  float left = 16.0;
  for (int i = 0; i < 4 - int(gl_FragCoord.y); ++i) left = halve(left);
  color = vec4(left, sqrt(7.0 - gl_FragCoord.x), 0.0, 1.0);
})";

TEST_F(OpenGl, SetChangesLooseUniformsAndBlocksForOneShader) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
  const std::vector<float> twos(32, 2);
  glBufferData(GL_UNIFORM_BUFFER, 128, twos.data(), GL_STATIC_DRAW);
  const std::string head = R"(#version 450
layout(std140, binding = 0) uniform Scene { float weights[2]; layout(row_major) mat2 turn; } scene;
out vec4 color;
)";
  const GLuint first = use(head + R"(uniform vec2 shifts[2];
uniform bool on;
void main() { color = vec4(shifts[1].y, on ? scene.weights[1] : 0.0, scene.turn * vec2(1, 10)); })");
  const GLuint second = use(head + "void main() { color = vec4(scene.weights[1]); }");
  const Capture draws = capture([&] {
    for (const GLuint program : {first, second}) {
      glUseProgram(program);
      glDrawArrays(GL_TRIANGLES, 0, 3);
    }
  });
  Arguments given = {"--set", "shifts[1]=7,8", "--set",   "on=true", "--set", "scene.weights[1]=9",
                     "--set", "turn[1].x=5",   "--pixel", "1,1"};
  const Json trace = draws.trace(given);
  EXPECT_EQ(trace["invocations"][0]["outputs"][0]["value"], Json({8, 9, 52, 22}));
  EXPECT_EQ(trace["fidelity"]["identical"], true);
  // The other shader reads the same buffer.
  const Json frame =
      shaderprobe_json({"profile", draws.path, "--set", "on=true", "--set", "turn=1,2,3,4"});
  EXPECT_EQ(frame["change"]["changed_pixels"], 0);
  EXPECT_EQ(shaderprobe_json(
                {"profile", draws.path, "--set", "weights[1]=1"})["change"]["changed_pixels"],
            8 * 5);
}

TEST_F(OpenGl, SavingsAndLanesAreMeasured) {
  use(kRows);
  const Json profile = capture().profile({"--what-if", "6"});
  EXPECT_EQ(find(profile["savings"], "name", "line 6")["saving_method"], "skipped");
  // The fifth row has half of its quads, and a driver that clips the triangle makes more edges.
  EXPECT_GE(profile["shaders"][0]["helper_share"], 8.0 / 48);
  EXPECT_EQ(profile["shaders"][0]["overdraw"], 1);
  EXPECT_LT(find(profile["functions"], "name", "halve")["lane_use"].get<double>(), 1);
  EXPECT_EQ(profile["warnings"], Json::array());
}

TEST_F(OpenGl, WhyGoesThroughMipsAndAFlippedBlit) {
  GLint screen = 0;
  glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &screen);
  std::array<GLuint, 2> textures{}, buffers{};
  glCreateTextures(GL_TEXTURE_2D, 2, textures.data());
  glCreateFramebuffers(2, buffers.data());
  for (size_t i = 0; i < 2; ++i) {
    glTextureStorage2D(textures[i], i == 0 ? 1 : 2, GL_RGBA32F, 8, 4);
    glNamedFramebufferTexture(buffers[i], GL_COLOR_ATTACHMENT0, textures[i], 0);
  }
  const GLuint paint =
      use("#version 450\nuniform vec4 tint;\nout vec4 color;\nvoid main() { color = tint; }");
  const GLuint show = use(R"(#version 450
uniform sampler2D small;
out vec4 color;
void main() { color = texelFetch(small, ivec2(gl_FragCoord.xy) / 2 % ivec2(4, 2), 1); })");
  const Capture frame = capture([&] {
    glBindFramebuffer(GL_FRAMEBUFFER, buffers[0]);
    glUseProgram(paint);
    for (const int half : {0, 1}) {
      glViewport(0, 2 * half, 8, 2);
      glUniform4f(0, static_cast<float>(1 + half), 0.5, 0.25, 1);
      glDrawArrays(GL_TRIANGLES, 0, 3);
    }
    glBlitNamedFramebuffer(buffers[0], buffers[1], 0, 4, 8, 0, 0, 0, 8, 4, GL_COLOR_BUFFER_BIT,
                           GL_NEAREST);
    glGenerateTextureMipmap(textures[1]);
    glBindFramebuffer(GL_FRAMEBUFFER, screen);
    glViewport(0, 0, 8, 5);
    glBindTextureUnit(0, textures[1]);
    glUseProgram(show);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
  // The screen's bottom row shows the bottom of the flipped image, which is the second draw's.
  const Json chain = shaderprobe_json(frame.on("why", 2, {"--pixel", "2,4"}))["chain"];
  EXPECT_EQ(column(chain, "kind"), R"(["draw", "copy", "copy", "draw"])"_j);
  EXPECT_EQ(column(chain, "mip"), Json({0, 1, 0, 0}));
  EXPECT_EQ(column(chain, "pixel"), "[[2, 4], [1, 1], [2, 2], [2, 1]]"_j);
  EXPECT_EQ(chain.back()["event"], frame.events[1]);
  EXPECT_EQ(chain.back()["sources"][0]["value"], Json({2, 0.5, 0.25, 1}));
}

TEST_F(OpenGl, DiffNamesAUniformAndASavedRunAgrees) {
  use("#version 450\nlayout(location = 0) uniform vec4 tint;\nlayout(location = 1) uniform float "
      "time;\nout vec4 color;\n"
      "void main() { color = gl_FragCoord.y < 1.0 ? tint : vec4(min(time, 0.0)); }");
  const auto frame = [&](float green) {
    return capture([&] {
      glUniform4f(0, 1, green, 0, 1);
      glUniform1f(1, green);
      glDrawArrays(GL_TRIANGLES, 0, 3);
    });
  };
  const Capture old = frame(0.25), now = frame(0.5);
  const Json causes = shaderprobe({"diff", old.path, now.path, "--json"}).json()["causes"];
  EXPECT_EQ(column(causes, "bounds"), "[[0, 4, 8, 1]]"_j);
  EXPECT_EQ(column(causes.at(0)["changes"], "b"), "[[1, 0.5, 0, 1]]"_j);
  shaderprobe_json({"diff", old.path, "--save", folder / "run.json"});
  EXPECT_EQ(shaderprobe_json({"diff", old.path, folder / "run.json"})["same"], true);
}

TEST_F(OpenGl, EveryAnalysisWorks) {
  use(kRows);
  const Capture draw = capture();
  const Json profile = draw.profile();
  EXPECT_EQ(find(profile["functions"], "name", "halve")["calls"], 8 * (0 + 1 + 2 + 3 + 4));
  EXPECT_GT(find(profile["functions"], "name", "main")["total_ticks"], 0);
  EXPECT_EQ(profile["fidelity"]["identical"], true);

  const NpyArray calls =
      heatmap(draw.path, {"--metric", "invocations", "--function", "halve"}).cells;
  shaderprobe_json(draw.on("watch", 0, {"--var", "left", "-o", folder / "left.npy"}));
  const NpyArray left = read_npy(folder / "left.npy");
  for (size_t y = 0; y < 5; ++y) {
    EXPECT_EQ(calls.at(3, y), y);
    EXPECT_EQ(left.at(3, y), 16 >> y);
  }
  EXPECT_THAT(heatmap(draw.path, {}).cells.values, testing::Each(testing::Gt(0)));

  const Json finding = shaderprobe({"check", draw.path, "--json"}).json()["findings"].at(0);
  EXPECT_EQ(Json({finding["kind"], finding["line"], finding["count"]}), Json({"nan", 7, 5}));
  const Json logged =
      shaderprobe_json(draw.on("printf", 0, {"--at", "7", "--var", "left", "--pixel", "0,2"}));
  EXPECT_EQ(column(logged["messages"], "text"), Json({"left = 4"}));
  const Json state = shaderprobe_json(draw.on("state", 0));
  EXPECT_EQ(state["targets"][0]["name"],
            shaderprobe_json({"events", draw.path})["events"][0]["target"]);

  EXPECT_EQ(state["scissor"]["enabled"], false);

  const test::Run first = shaderprobe({"batch", draw.path, "-o", folder / "first"});
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(
      shaderprobe({"batch", draw.path, "-o", folder / "second", "--baseline", folder / "first"})
          .status,
      0);
}

TEST_F(OpenGlEs, WithoutAClockCostsAreCounts) {
  use({{GL_VERTEX_SHADER, {"#version 300 es" + std::string(kCover).substr(12)}},
       {GL_FRAGMENT_SHADER,
        {"#version 300 es\nprecision highp float;" + std::string(kRows).substr(12)}}});
  // No ES driver has GL_ARB_shader_clock.
  const Json profile = capture().profile({"--clock", "subgroup"});
  EXPECT_EQ(find(profile["functions"], "name", "halve")["calls"], 80);
  EXPECT_THAT(profile["warnings"].dump(), HasSubstr("has no such shader clock"));
}

TEST_F(OpenGl, DrawsOfOneProgramAndOfAMultiDrawAreToldApart) {
  const GLuint program = use({{GL_VERTEX_SHADER, {R"(#version 450
uniform float depth;
flat out int first;
void main() {
  first = gl_VertexID / 3 * 3 + 100 * gl_InstanceID;
  gl_Position = vec4(vec2(gl_VertexID % 3 % 2, gl_VertexID % 3 / 2) * 4.0 - 1.0, depth, 1.0);
})"}},
                              {GL_FRAGMENT_SHADER,
                               {"#version 450\nflat in int first; out vec4 color; void main() { "
                                "color = vec4(first); }"}}});
  const Capture all = capture([&] {
    const std::array starts = {3, 6};
    const std::array counts = {3, 3};
    glMultiDrawArrays(GL_TRIANGLES, starts.data(), counts.data(), 2);
    glEnable(GL_DEPTH_TEST);
    glDrawArraysInstancedBaseInstance(GL_TRIANGLES, 9, 3, 1, 5);
    glUniform1f(glGetUniformLocation(program, "depth"), 0.5F);
    glDrawArrays(GL_TRIANGLES, 12, 3);
  });
  for (size_t i = 0; i < 3; ++i) EXPECT_EQ(colour(all, 1, 1, i)[0], 3 + 3 * i);
  EXPECT_EQ(output(only(all, {"--vertex", "7"}, 1), "first"), 6);
  EXPECT_EQ(all.profile({"--stage", "vertex", "--clock", "none"}, 1)["invocations"], 3);
  EXPECT_EQ(output(only(all, {"--vertex", "10"}, 2), "first"), 9);
  EXPECT_EQ(only(all, {"--pixel", "1,1"}, 3)["rejected"], true);
  const HeatmapRun frame = heatmap(all.path, {"--metric", "invocations"});
  EXPECT_EQ(column(frame.json["events"], "invocations"), Json({40, 40, 40, 0}));
  EXPECT_EQ(frame.json["fidelity"]["identical"], true);
}

TEST_F(OpenGl, TransformFeedbackStillReachesLaterDraws) {
  const GLuint feeding = gl::make_program({{GL_VERTEX_SHADER, {R"(#version 450
out vec2 corner;
void main() { corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0; })"}}});
  const char* name = "corner";
  glTransformFeedbackVaryings(feeding, 1, &name, GL_INTERLEAVED_ATTRIBS);
  gl::link(feeding);
  const GLuint drawing = use({{GL_VERTEX_SHADER,
                               {"#version 450\nlayout(location = 0) in vec2 at; void main() { "
                                "gl_Position = vec4(at, 0, 1); }"}},
                              {GL_FRAGMENT_SHADER, {kRows}}});
  const std::array<float, 6> zeros{};
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                   gl::make_buffer(GL_ARRAY_BUFFER, zeros.data(), sizeof zeros));
  const Capture both = capture([&] {
    glUseProgram(feeding);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, 3);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glUseProgram(drawing);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
  EXPECT_EQ(output(only(both, {"--vertex", "1"}), "corner"), "[3, -1]"_j);
  const Json shaders = shaderprobe_json({"profile", both.path})["shaders"];
  EXPECT_EQ(column(shaders, "invocations"), Json({40, 3, 3}));
}

TEST_F(OpenGl, AnInputKeepsTheLocationOfItsLastLink) {
  const GLuint program = use({{GL_VERTEX_SHADER, {R"(#version 450
in float level;
flat out float passed;
void main() {
  passed = level;
  gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0);
})"}},
                              {GL_FRAGMENT_SHADER, {R"(#version 450
flat in float passed;
out vec4 color;
void main() { color = vec4(passed); })"}}});
  for (const GLuint location : {2, 2, 3}) {
    glBindAttribLocation(program, location, "level");
    gl::link(program);
  }
  const Capture draw = capture([] {
    glVertexAttrib1f(2, 20);
    glVertexAttrib1f(3, 30);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
  EXPECT_EQ(colour(draw, 0, 0), "[30, 30, 30, 30]"_j);
}

TEST_F(OpenGl, AnEditRunsOrSaysWhyItDoesNotLink) {
  use(kRows);
  const Capture draw = capture();
  const auto edited = [&](const std::string& text) {
    return shaderprobe(draw.on("trace", 0,
                               {"--pixel", "0,0", "--json", "--replace",
                                "fragment=" + folder.write("fix.frag", text).string()}));
  };
  EXPECT_EQ(edited("#version 330\nout vec4 color; void main() { color = vec4(9.0); }")
                .json()["invocations"][0]["outputs"][0]["value"],
            "[9, 9, 9, 9]"_j);
  const test::Run unlinked =
      edited("#version 330\nin vec4 missing; out vec4 color; void main() { color = missing; }");
  EXPECT_EQ(unlinked.status, 2);
  EXPECT_THAT(unlinked.err, testing::ContainsRegex("does not link with .*fix.frag.*missing"));
  EXPECT_THAT(edited("#version 330\nvoid main() { oops; }").err, HasSubstr("fix.frag:2: error"));
}

TEST_F(OpenGl, ReplaysWithAndWithoutADisplay) {
  use(kRows);
  const Arguments trace = capture().on("trace", 0, {"--pixel", "0,3"});
  EXPECT_THAT(shaderprobe(trace, {{"DISPLAY", std::nullopt}}).out, HasSubstr("float left = 2\n"));
  Arguments under_x = {"xvfb-run", "-a", sibling_program("shaderprobe")};
  under_x.insert(under_x.end(), trace.begin(), trace.end());
  EXPECT_THAT(os::run({under_x}).out, HasSubstr("float left = 2\n"));
}

TEST_F(OpenGl, ADirect3dCaptureIsRefusedByName) {
  use(kRows);
  std::string bytes = os::read_file(capture().path);
  // The API's number, 2 for OpenGL and 1 for Direct3D 11, and the length of its name come first.
  bytes.replace(bytes.find(std::string("\2\0\0\0\7OpenGL", 11)), 11,
                std::string("\1\0\0\0\7D3D11\0", 11));
  const test::Run run = shaderprobe({"events", folder.write("other.rdc", bytes)});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("which is Direct3D; only Vulkan and OpenGL are supported"));
}

TEST(OpenGlCapture, SaysWhyNoFrameCame) {
  const TempFolder folder;
  const test::Run silent =
      shaderprobe({"capture", "--opengl", "-o", folder / "a.rdc", "--", "true"});
  EXPECT_EQ(silent.status, 3);
  EXPECT_THAT(silent.err, HasSubstr("never presented with OpenGL"));
  EXPECT_EQ(
      shaderprobe({"capture", "--opengl", "--frame", "0", "-o", folder / "a.rdc", "--", "true"})
          .status,
      2);
  EXPECT_THAT(shaderprobe({"capture", "--opengl", "-o", folder / "a.rdc", "--", "xvfb-run", "-a",
                           "glxgears"})
                  .err,
              HasSubstr("RenderDoc cannot capture its context"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(OpenGl, APictureOfTwentyFourBitsOfDepth) {
  use("#version 450\nvoid main() { gl_FragDepth = 0.3; }");
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_ALWAYS);
  for (const GLenum format : {GL_DEPTH_COMPONENT24, GL_DEPTH24_STENCIL8}) {
    GLuint depth = 0;
    glGenTextures(1, &depth);
    glBindTexture(GL_TEXTURE_2D, depth);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, 8, 5);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
    shaderprobe_json(capture().on("picture", 0, {"-o", folder / "a.npy"}));
    EXPECT_NEAR(read_npy(folder / "a.npy").at(0, 0), 0.3, 1e-6) << format;
  }
}

}  // namespace
}  // namespace shaderprobe::test
