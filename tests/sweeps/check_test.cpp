#include <bit>
#include <cmath>

#include "tests/replay/tiles.h"
#include "tests/sweeps/checking.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST_F(Check, NamesWhereANanIsBornAndNotWhereItGoes) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
float root(float x) {
  return sqrt(x);
}
void main() {
  vec2 at = floor(gl_FragCoord.xy);
  float a = root(at.x - 3.0);
  float b = 1.0 / (at.y - 5.0);
  vec2 c = normalize(at - vec2(6.0, 2.0));
  float big = exp2(at.x * 16.0);
  float d = big * big;
  vec2 e = log(vec2(a, 6.5 - at.y));
  color = vec4(a * 2.0 + b, c.x + sin(a), d + 1.0, e.x + e.y);
})"));
  // Of 8x8 pixels: x < 3; y = 5; 6,2; x >= 4; and on line 13, y = 7, and a = 0 in the other rows.
  EXPECT_THAT(
      findings(capture.on("check", 0)),
      UnorderedElementsAre("4 nan 24", "9 inf 8", "10 nan 1", "12 inf 32", "13 nan 8", "13 inf 7"));
  EXPECT_EQ(at_line(4)["function"], "root");
  EXPECT_EQ(column(at_line(4)["operands"], "value"), R"([-3.0, "nan"])"_j);
  EXPECT_EQ(column(at_line(9)["operands"], "value"), R"([1.0, 0.0, "inf"])"_j);
  ASSERT_THAT(at_line(10)["select"].get<std::string>(), testing::StartsWith("--pixel 6,2"));
  EXPECT_EQ(values(only(capture, {"--pixel", "6,2"}), "c"), R"([["nan", "nan"]])"_j);

  const std::string mask = device.folder() / "mask.npy";
  EXPECT_THAT(findings(capture.on("check", 0, {"--rect", "3,0,1,6", "-o", mask})),
              UnorderedElementsAre("9 inf 1", "13 inf 6"));
  EXPECT_EQ(std::ranges::count(read_npy(mask).values, 1), 6);
  EXPECT_THAT(shaderprobe(capture.on("check", 0)).out,
              HasSubstr("a.frag:4: sqrt makes a NaN, 24 times in the fragment shader"));
}

TEST_F(Check, AConditionThatIsMetLaterSelectsEarlierFaults) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { float data[]; };
void dbg_EnableProfiling(bool on) {}
void main() {
  float id = float(gl_LocalInvocationIndex);
  float sum = 0.0;
  for (int i = 0; i < 3; ++i) sum += sqrt(id - 4.0);
  float inverse = 1.0 / (id - 6.0);
  float late = id * 2.0;
  dbg_EnableProfiling(id == 1.0);
  data[gl_LocalInvocationIndex] = sum + inverse + late;
})",
                                   {0});
  // Threads 0 to 3 have three NaNs each, and thread 6 has an infinity.
  EXPECT_THAT(findings(capture.on("check", 0, {"--when", "late > 3"})),
              UnorderedElementsAre("8 nan 6", "9 inf 1"));
  EXPECT_EQ(at_line(8)["invocation"]["thread"], Json({2, 0, 0}));
  EXPECT_THAT(findings(capture.on("check", 0, {"--when", "late == 8"})), testing::IsEmpty());
  EXPECT_THAT(findings(capture.on("check", 0, {"--marked"})), UnorderedElementsAre("8 nan 3"));

  const test::Run none = shaderprobe(capture.on("check", 0, {"--when", "late > 99", "--json"}));
  EXPECT_EQ(none.status, 1);
  EXPECT_EQ(none.json()["matched"], false);
}

TEST_F(Check, ANanFromConstantsIsFound) {
  for (const std::string value : {"x * sqrt(1.0 - R * R)", "sqrt(1.0 - R * R)"}) {
    const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
const float R = 1.2;
void main() {
  float x = gl_FragCoord.x;
  color = vec4()" + value + ");\n}"));
    EXPECT_THAT(findings(capture.on("check", 0)), UnorderedElementsAre("6 nan 64")) << value;
  }
}

TEST_F(Check, AMaskInARegisterOfDxvkIsNoNan) {
  Words words = compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 o0;
vec4 r0;
void ps_main() {
  r0.x = uintBitsToFloat(gl_FragCoord.x < 3.0 ? 0xFFFFFFFFu : 0u);
  o0 = vec4(floatBitsToUint(r0.x) != 0u ? 1.0 : sqrt(gl_FragCoord.x - 4.0));
}
void main() { ps_main(); })");
  EXPECT_THAT(findings(capture_fragments(device, words).on("check", 0)),
              UnorderedElementsAre("5 nan 24", "6 nan 8"));
  constexpr size_t kGenerator = 2;
  words[kGenerator] = 0;
  EXPECT_THAT(findings(capture_fragments(device, words).on("check", 0)),
              UnorderedElementsAre("6 nan 8"));
}

TEST_F(Check, ItSaysWhenHiddenFragmentsAreIncluded) {
  const gpu::Pass pass(device, {.colors = {gpu::Image(device, {})},
                                .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT}),
                                .clear_depth = {0, 0}});
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .fragment = {compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() { gl_FragDepth = 0.5; color = vec4(sqrt(-gl_FragCoord.x)); })")},
                                      .depth_test = true});
  const Capture capture(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  EXPECT_THAT(findings(capture.on("check", 0)), UnorderedElementsAre("3 nan 1"));
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("hides are included"));
}

TEST_F(Check, AnOverflowAloneIsFound) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { float data[]; };
void main() {
  float scaled = data[0] * float(gl_LocalInvocationIndex);
  data[8 + gl_LocalInvocationIndex] = min(scaled, 1.0);
})",
                                   {std::bit_cast<uint32_t>(2e38F)});
  EXPECT_THAT(all_findings(capture), UnorderedElementsAre("5 inf 2 masked"));
}

TEST_F(Check, HalvesDoublesAndReadsOfBuffers) {
  const Capture capture =
      dispatch(R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { float given[4]; float results[]; };
void main() {
  uint id = gl_LocalInvocationIndex;
  float read = given[id];
  float16_t narrow = float16_t(id) * 40000.0hf;
  double wide = double(id) / double(id & 2u);
  results[id] = read * 2.0 + float(narrow) + float(wide);
})",
               {0, std::bit_cast<uint32_t>(NAN), std::bit_cast<uint32_t>(-INFINITY),
                std::bit_cast<uint32_t>(NAN)});
  EXPECT_THAT(findings(capture.on("check", 0)),
              UnorderedElementsAre("7 nan 2", "7 inf 1", "8 inf 2", "9 nan 1", "9 inf 1"))
      << json;
  EXPECT_EQ(at_line(7)["text"], "a NaN is read from given[]");
  EXPECT_EQ(at_line(7)["select"], "--thread 1,0,0");
}

TEST_F(Check, IntegerDivisionByZero) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int data[]; };
void main() {
  int id = int(gl_LocalInvocationIndex);
  int a = 100 / (id - 3);
  ivec2 b = ivec2(9) % ivec2(id & 1, 5);
  int c = id != 0 ? 100 / data[id] : 0;
  data[8 + id] = a + b.x + b.y + c + id / 7;
})",
                                   {0, 1, 1, 1, 1, 1, 1, 1});
  EXPECT_THAT(findings(capture.on("check", 0)),
              UnorderedElementsAre("6 division-by-zero 1", "7 division-by-zero 4"));
  EXPECT_EQ(column(at_line(6)["operands"], "value"), "[100, 0]"_j);
}

/// Every stray access stays within the memory of its buffer, so this is harmless on any device.
TEST_F(Check, IndicesOutsideArraysAndBuffers) {
  const Words words = compile_glsl("a.comp", R"(#version 450
layout(local_size_x = 8) in;
layout(constant_id = 0) const int kCount = 8;
layout(binding = 0) buffer A { int before[2]; int sized[4]; int after[8]; int results[8]; int chosen[kCount]; };
layout(binding = 1) buffer B { int first; int open[]; };
void main() {
  int id = int(gl_LocalInvocationIndex);
  int sum = sized[id - 1];
  sum += open[id];
  chosen[id] += 1;
  if (id < 4) sum += sized[id];
  results[id] = sum;
})");
  const gpu::Binding roomy =
      gpu::storage_buffer(gpu::Buffer::holding(device, std::vector<int>(64)));
  const gpu::Binding tight = gpu::storage_buffer(gpu::Buffer::holding(device, std::vector<int>(6)));
  const Capture capture =
      capture_dispatch(device, {{.words = words, .constants = {{0, 6}}}, {roomy, tight}});
  EXPECT_THAT(findings(capture.on("check", 0)),
              UnorderedElementsAre("8 out-of-bounds 4", "9 out-of-bounds 3", "10 out-of-bounds 2"));
  EXPECT_EQ(column(at_line(8)["operands"], "value"), "[-1, 4]"_j);
  EXPECT_EQ(column(at_line(9)["operands"], "value"), "[5, 5]"_j);
}

TEST_F(Check, FiniteLoopsPastTheLimitAreBroken) {
  const std::string source = R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int data[]; };
void main() {
  int id = int(gl_LocalInvocationIndex);
  int sum = 0;
  for (int outer = 0; outer < 30; outer++) {
    for (int i = 0; i < 96 + id; i++) sum += data[i & 3];
  }
  int n = 0;
  while (true) {
    switch (data[4] + id) {
      case 0: n += 1; break;
      default: n += 100; break;
    }
    if (n > 500) break;
  }
  data[8 + id] = sum + n;
})";
  const Capture capture = dispatch(source, {1, 1, 1, 1});
  // The inner loop makes 100 passes in thread 4, and more in three. Thread 0 needs 501 of the last.
  EXPECT_THAT(findings(capture.on("check", 0, {"--loop-limit", "100"})),
              UnorderedElementsAre("8 loop-limit 3", "11 loop-limit 1"));
  EXPECT_EQ(at_line(8)["select"], "--thread 5,0,0");
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("loops were broken"));
  EXPECT_THAT(findings(capture.on("check", 0)), testing::IsEmpty());
  EXPECT_EQ(json["fidelity"]["identical"], true);
  const Capture optimised = dispatch({optimise(compile_glsl("a.comp", source))}, {1, 1, 1, 1});
  findings(optimised.on("check", 0, {"--loop-limit", "100"}));
  EXPECT_EQ(column(json["findings"], "count"), "[3, 1]"_j);
}

/// These would hang or fault a GPU if the probes failed, so they run on lavapipe alone.
class CheckOnLavapipe : public Check {
 protected:
  void SetUp() override {
    if (device.properties().deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
      GTEST_SKIP() << "this is no test for a real GPU";
  }
};

TEST_F(CheckOnLavapipe, EndlessLoopsInAReplacementEnd) {
  const Capture capture = capture_fragments(
      device,
      compile_glsl(
          "a.frag",
          "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }"),
      2, 2);
  const std::string file = device.folder().write("b.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  float list[2] = float[](1.0, 2.0);
  float x = list[int(gl_FragCoord.y) * 2];
  if (gl_FragCoord.x < 1.0) {
    for (;;) x += 1.0;
  }
  while (x != -1.0) {
    while (x != -2.0) x = abs(x);
  }
  color = vec4(x);
})");
  EXPECT_THAT(
      findings(capture.on("check", 0, {"--replace", "fragment=" + file, "--loop-limit", "1000"})),
      UnorderedElementsAre("5 out-of-bounds 2", "7 loop-limit 2", "10 loop-limit 2"));
}

TEST_F(Check, AFrameNamesEachEventAndStage) {
  const gpu::Pass pass = Tiles::pass(device);
  gpu::GraphicsDescription description =
      Tiles::description("gl_InstanceIndex + int(0.0 * min(1.0, 1.0 / float(gl_InstanceIndex)))");
  description.fragment = {compile_glsl("a.frag", R"(#version 450
layout(location = 0) flat in int number;
layout(location = 0) out vec4 color;
void main() { color = vec4(sqrt(17.5 - float(number))); })")};
  const gpu::Pipeline pipeline(pass, description);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      for (const uint32_t number : {0, 17, 35, 1, 18}) Tiles::draw(cmd, number);
    });
  }));
  all_findings(capture);
  EXPECT_EQ(column(json["findings"], "event"),
            Json({capture.events[0], capture.events[2], capture.events[4]}));
  EXPECT_EQ(json["findings"][0]["select"], "--vertex 0 --instance 0");
  EXPECT_EQ(json["findings"][1]["count"], Tiles::area(35));
  EXPECT_EQ(json["findings"][2]["count"], Tiles::area(18));
}

TEST_F(Check, TheSampleSceneIsClean) {
  const std::string file = device.folder() / "scene.rdc";
  ASSERT_TRUE(os::run({{sibling_program("shaderprobe-sample"), "-o", file, "--size", "160x90"}})
                  .status.ok());
  EXPECT_THAT(findings({"check", file}), testing::IsEmpty());
  EXPECT_EQ(json["events_checked"], 5);
}

}  // namespace
}  // namespace shaderprobe::test
