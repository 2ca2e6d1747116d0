// The kinds of GLSL that have to survive the way to SPIR-V and back.

#include "tests/opengl/drawing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

template <class Value>
GLuint bind(GLenum target, GLuint index, const std::vector<Value>& values) {
  const GLuint buffer = gl::make_buffer(target, values.data(), values.size() * sizeof(Value));
  glBindBufferBase(target, index, buffer);
  return buffer;
}

/// A program that gives pixel x,y the colour (x + 0.5, 4.5 - y, 3 * x, 7), in old or new words.
void use_version(const std::string& version, bool is_old) {
  const std::string start = "#version " + version + "\n";
  const std::string precision = "#ifdef GL_ES\nprecision highp float;\n#endif\n";
  const GLuint program = gl::make_program(
      {{GL_VERTEX_SHADER,
        {start,
         is_old ? "attribute vec2 corner; varying float seven;"
                : "in vec2 corner; out float seven;",
         "void main() { seven = 7.0; gl_Position = vec4(corner, 0.0, 1.0); }"}},
       {GL_FRAGMENT_SHADER,
        {start, precision,
         is_old ? "varying float seven;\n#define color gl_FragColor\n"
                : "in float seven;\nout vec4 color;\n",
         "uniform float scale;\nvoid main() {\n  float scaled = floor(gl_FragCoord.x) * scale;\n",
         "  color = vec4(gl_FragCoord.xy, scaled, floor(seven + 0.5));\n}\n"}}});
  glBindAttribLocation(program, 5, "corner");
  glUseProgram(gl::link(program));
  glUniform1f(glGetUniformLocation(program, "scale"), 3);
  const std::array<float, 6> corners = {-1, -1, 3, -1, -1, 3};
  gl::make_buffer(GL_ARRAY_BUFFER, corners.data(), sizeof corners);
  glVertexAttribPointer(5, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
  glEnableVertexAttribArray(5);
}

TEST_F(OpenGl, VersionsShowTheirOwnSourceAndNames) {
  const std::vector<std::string> versions = {"120", "130", "150", "330 core", "410", "450"};
  const Capture all = capture([&] {
    for (const std::string& version : versions) {
      use_version(version, version == "120");
      glDrawArrays(GL_TRIANGLES, 0, 3);
    }
  });
  for (size_t i = 0; i < versions.size(); ++i)
    EXPECT_EQ(colour(all, 2, 1, i), "[2.5, 3.5, 6, 7]"_j) << versions[i];
  const Json trace = all.trace({"--pixel", "2,1"});
  const Json& step = find(trace["invocations"][0]["steps"], "name", "scaled");
  EXPECT_EQ(line_text(trace, step), "  float scaled = floor(gl_FragCoord.x) * scale;");
  EXPECT_EQ(values(trace["invocations"][0], "scale", "read"), "[3]"_j);
  EXPECT_EQ(find(only(all, {"--vertex", "1"})["inputs"], "name", "corner")["value"], "[3, -1]"_j);
}

TEST_F(OpenGlEs, VersionsShowTheirOwnValues) {
  const std::vector<std::string> versions = {"100", "300 es", "310 es", "320 es"};
  const Capture all = capture([&] {
    for (const std::string& version : versions) {
      use_version(version, version == "100");
      glDrawArrays(GL_TRIANGLES, 0, 3);
    }
  });
  for (size_t i = 0; i < versions.size(); ++i)
    EXPECT_EQ(colour(all, 7, 4, i), "[7.5, 0.5, 21, 7]"_j) << versions[i];
}

TEST_F(OpenGlEs, ConstantsAreRoundedAsTheDriverRoundsThem) {
  use({{GL_VERTEX_SHADER, {"#version 300 es" + std::string(kCover).substr(12)}},
       {GL_FRAGMENT_SHADER, {R"(#version 300 es
precision mediump float;
out vec4 color;
void main() {
  const float a = 0.2;
  const vec4 b = vec4(0.8);
  color = a * b * gl_FragCoord.w;
})"}}});
  EXPECT_EQ(capture().profile()["fidelity"]["identical"], true);
}

TEST_F(OpenGl, PixelsCountFromTheTopWhicheverWayIsUp) {
  const auto shader = [](const std::string& layout) {
    return "#version 450\n" + layout + R"(
out vec4 color;
void main() {
  color = vec4(gl_FragCoord.xy, 0.0, 1.0);
  for (int i = 0; i < int(gl_FragCoord.x); ++i) color.z += 1.0;
})";
  };
  gl::draw_to_texture(GL_RGBA32F, 8, 37);
  const Capture all = capture([&] {
    for (const GLenum origin : {GL_LOWER_LEFT, GL_UPPER_LEFT}) {
      glClipControl(origin, GL_NEGATIVE_ONE_TO_ONE);
      for (const char* layout :
           {"", "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;"}) {
        use(shader(layout));
        glDrawArrays(GL_TRIANGLES, 0, 3);
      }
    }
  });
  EXPECT_EQ(colour(all, 2, 1, 0), "[2.5, 35.5, 2, 1]"_j);
  EXPECT_EQ(colour(all, 2, 1, 1), "[2, 1, 2, 1]"_j);
  EXPECT_EQ(colour(all, 2, 1, 2), "[2.5, 1.5, 2, 1]"_j);
  EXPECT_EQ(colour(all, 2, 1, 3), "[2, 35, 2, 1]"_j);
}

TEST_F(OpenGl, LooseUniformsOfAnyTypeAndName) {
  const GLuint program = use(R"(#version 330
struct Light { vec2 place; float ranges[3]; };
uniform Light lights[2];
uniform mat2x3 turn;
uniform uint _7;
uniform bool sample;
uniform sampler2D buffer;
out vec4 color;
void main() {
  color = vec4(lights[1].ranges[int(gl_FragCoord.x) % 3], turn[1].z, sample ? float(_7) : 0.0, texture(buffer, vec2(0.5)).r);
})");
  const auto at = [&](const char* name) { return glGetUniformLocation(program, name); };
  glUniform1f(at("lights[1].ranges[2]"), 11);
  const std::array<float, 6> turn = {1, 2, 3, 4, 5, 6};
  glUniformMatrix2x3fv(at("turn"), 1, GL_FALSE, turn.data());
  glUniform1ui(at("_7"), 77);
  glUniform1i(at("sample"), 1);
  glUniform1i(at("buffer"), 3);
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 1, GL_R32F, 1, 1);
  glTextureSubImage2D(texture, 0, 0, 0, 1, 1, GL_RED, GL_FLOAT, &turn[4]);
  glBindTextureUnit(3, texture);
  EXPECT_EQ(colour(capture(), 2, 0), "[11, 6, 77, 5]"_j);
}

TEST_F(OpenGl, BlocksOfEachLayout) {
  const GLuint program = use(R"(#version 450
uniform Shared { float pad[3]; vec3 a; };
layout(packed) uniform Packed { float unused; float b; } packed_one;
layout(std140, row_major) uniform Standard { mat2 c; } standard;
buffer Stored { float more[2]; float d; };
out vec4 color;
void main() { color = vec4(a.x, packed_one.b, standard.c[0].y, d); })");
  std::vector<float> ramp(64);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<float>(4 * i);
  GLuint binding = 2;
  for (const char* block : {"Shared", "Packed", "Standard"}) {
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, block), ++binding);
    bind(GL_UNIFORM_BUFFER, binding, ramp);
  }
  glShaderStorageBlockBinding(program, 0, 1);
  bind(GL_SHADER_STORAGE_BUFFER, 1, ramp);
  // Each word holds its own offset, which the driver tells.
  const auto offset = [&](GLenum kind, const char* name) {
    const GLenum property = GL_OFFSET;
    GLint value = -1;
    glGetProgramResourceiv(program, kind, glGetProgramResourceIndex(program, kind, name), 1,
                           &property, 1, nullptr, &value);
    return value;
  };
  EXPECT_EQ(colour(capture(), 0, 0), Json({offset(GL_UNIFORM, "a"), offset(GL_UNIFORM, "Packed.b"),
                                           16, offset(GL_BUFFER_VARIABLE, "d")}));
}

TEST_F(OpenGl, TessellationAndGeometry) {
  use({{GL_VERTEX_SHADER, {kCover}},
       {GL_TESS_CONTROL_SHADER, {R"(#version 450
layout(vertices = 3) out;
void main() {
  int doubled = 2 * gl_InvocationID;
  gl_out[gl_InvocationID].gl_Position = gl_in[doubled / 2].gl_Position;
  gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);
  gl_TessLevelInner[0] = 1.0;
})"}},
       {GL_TESS_EVALUATION_SHADER, {R"(#version 450
layout(triangles) in;
out Corner { float weight; } corner;
void main() {
  float sum = gl_TessCoord.x + gl_TessCoord.y + gl_TessCoord.z;
  corner.weight = sum;
  gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
})"}},
       {GL_GEOMETRY_SHADER, {R"(#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in Corner { float weight; } corners[];
flat out float total;
void main() {
  for (int i = 0; i < 3; ++i) {
    total = corners[0].weight + corners[1].weight + corners[2].weight;
    gl_Position = gl_in[i].gl_Position;
    EmitVertex();
  }
})"}},
       {GL_FRAGMENT_SHADER,
        {"#version 450\nflat in float total; out vec4 color; void main() { color = vec4(total); "
         "}"}}});
  const Capture patch = capture([] { glDrawArrays(GL_PATCHES, 0, 3); });
  const auto stage = [&](const char* name) {
    return invocations(patch, {"--primitive", "0", "--stage", name});
  };
  EXPECT_EQ(values(stage("tess-control").at(2), "doubled"), "[4]"_j);
  EXPECT_EQ(values(stage("tess-eval").at(2), "sum"), "[1]"_j);
  EXPECT_EQ(values(stage("geometry").at(0), "i"), "[0, 1, 2, 3]"_j);
  EXPECT_EQ(colour(patch, 1, 1), "[3, 3, 3, 3]"_j);
}

TEST_F(OpenGlEs, ComputeWithBuffersImagesAndSharedMemory) {
  use({{GL_COMPUTE_SHADER, {R"(#version 310 es
layout(local_size_x = 4) in;
layout(binding = 1, std430) buffer Data { uint data[]; };
layout(binding = 2, r32ui) writeonly uniform highp uimage2D picture;
shared uint each[4];
void main() {
  uint id = gl_LocalInvocationIndex;
  each[id] = data[id];
  barrier();
  uint opposite = each[3u - id];
  data[id] = opposite;
  imageStore(picture, ivec2(id, 0), uvec4(opposite));
})"}}});
  bind(GL_SHADER_STORAGE_BUFFER, 1, Words{10, 20, 30, 40});
  GLuint image = 0;
  glGenTextures(1, &image);
  glBindTexture(GL_TEXTURE_2D, image);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32UI, 4, 1);
  glBindImageTexture(2, image, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32UI);
  const Capture dispatch = capture([] { glDispatchCompute(1, 1, 1); });
  EXPECT_EQ(values(only(dispatch, {"--thread", "1,0,0"}), "opposite"), "[30]"_j);
  // Four words, and four texels of one word.
  EXPECT_EQ(dispatch.trace({"--thread", "1,0,0"})["fidelity"]["compared_bytes"], 32);
}

TEST_F(OpenGl, SeparableProgramsAndSeveralObjectsOfAStage) {
  const char* vertex = R"(#version 450
out gl_PerVertex { vec4 gl_Position; };
flat out int given;
uniform int amount;
void main() {
  given = amount;
  gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0);
})";
  const GLuint first = glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex);
  glProgramUniform1i(first, glGetUniformLocation(first, "amount"), 21);
  const GLuint second =
      gl::make_program({{GL_FRAGMENT_SHADER,
                         {"#version 450\nflat in int given; out vec4 color; int twice(int "
                          "n);\nvoid main() { color = vec4(twice(given)); }"}},
                        {GL_FRAGMENT_SHADER,
                         {"#version 450\n#line 100\nint twice(int n) {\n  int result = 2 * n;\n  "
                          "return result;\n}"}}});
  glProgramParameteri(second, GL_PROGRAM_SEPARABLE, GL_TRUE);
  GLuint pipeline = 0;
  glGenProgramPipelines(1, &pipeline);
  glBindProgramPipeline(pipeline);
  glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, first);
  glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, gl::link(second));
  const Capture both = capture();
  EXPECT_EQ(colour(both, 3, 3), "[42, 42, 42, 42]"_j);
  const Json trace = both.trace({"--pixel", "3,3"});
  EXPECT_EQ(line_text(trace, find(trace["invocations"][0]["steps"], "name", "result")),
            "  int result = 2 * n;");
  EXPECT_EQ(output(only(both, {"--vertex", "0"}), "given"), 21);
}

TEST_F(OpenGl, OneShaderGivesTheSameValuesAsOnVulkan) {
  const std::string source = R"(#version 450
layout(origin_upper_left) in vec4 gl_FragCoord;
layout(location = 0) out vec4 color;
float wave(vec2 at, int octave) { return fract(dot(at, vec2(0.375, 1.25)) * float(1 << octave)); }
void main() {
  float sum = 0.0;
  for (int octave = 0; octave < 4; ++octave) {
    if (wave(gl_FragCoord.xy, octave) > 0.3) sum += wave(gl_FragCoord.yx, octave);
  }
  color = vec4(sum, gl_FragCoord.xy, 1.0);
})";
  const auto seen = [](const Capture& capture) {
    const Json all = only(capture, {"--pixel", "5,1"})["steps"];
    Json list;
    for (const Json& step : all)
      list.push_back({step["kind"], step.value("name", ""), step.value("line", 0),
                      step.value("value", Json())});
    return list;
  };
  use(source);
  const Json opengl = seen(capture());
  EXPECT_GT(opengl.size(), 50);
  // RenderDoc captures a program's only device, unless it is told which.
  end_context();
  CapturingDevice device;
  EXPECT_EQ(opengl, seen(capture_fragments(device, compile_glsl("a.frag", source), 8, 5)));
}

TEST_F(OpenGl, AUniformThatTheDriverDroppedIsNamedOnlyWhereItIsShown) {
  use(R"(#version 450
uniform float lost;
out vec4 color;
void main() { float unused = lost + 1.0; color = vec4(1.0); })");
  const Capture draw = capture();
  for (const Arguments& command : {Arguments{"check", draw.path},
                                   {"profile", draw.path},
                                   draw.on("trace", 0, {"--vertex", "0"})})
    EXPECT_THAT(shaderprobe(command).err, testing::Not(HasSubstr("dropped")));
  const test::Run run = shaderprobe(draw.on("trace", 0, {"--pixel", "0,0", "--json"}));
  EXPECT_EQ(run.json()["fidelity"]["uncaptured"], Json({"lost"}));
  EXPECT_THAT(run.err, HasSubstr("the driver dropped lost as unused"));
}

TEST_F(OpenGl, AShaderThatCannotBeConvertedIsAnErrorWithTheMessage) {
  use(R"(#version 450
subroutine float Way();
subroutine(Way) float one() { return 1.0; }
subroutine uniform Way way;
out vec4 color;
void main() { color = vec4(way()); })");
  // A sound draw beside it must not make the frame look clean.
  const GLuint sound = gl::link(gl::make_program(
      {{GL_VERTEX_SHADER, {kCover}}, {GL_FRAGMENT_SHADER, {"#version 450\nvoid main() {}"}}}));
  const Capture draw = capture([&] {
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram(sound);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  });
  for (const Arguments& command :
       {draw.on("trace", 0, {"--pixel", "0,0"}), Arguments{"check", draw.path}}) {
    const test::Run run = shaderprobe(command);
    EXPECT_EQ(run.status, command[0] == "check" ? 3 : 2);
    EXPECT_THAT(run.err,
                testing::ContainsRegex("cannot convert the fragment shader.*frag:2: .*subroutine"));
  }
}

}  // namespace
}  // namespace shaderprobe::test
