#include "tests/replay/tiles.h"
#include "tests/support/mocking.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

const std::string kStart = R"(#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint data[]; };
)";

class Printf : public Tracing {
 protected:
  static Json texts(const Capture& capture, const Arguments& more = {}) {
    return column(shaderprobe_json(capture.on("printf", 0, more))["messages"], "text");
  }
};

TEST_F(Printf, EachArgumentIsLaidOutByItsOwnType) {
  const Capture capture = dispatch(kStart + R"(void main() {
  uint one = data[0];
  debugPrintfEXT("%lu then %d", (1ul << 60) + one, -int(one));
  debugPrintfEXT("%d %u %d %x %ld", int8_t(-100 * int(one)), uint8_t(200 * one), int16_t(-300 * int(one)), int16_t(-int(one)), -5000000000l * int(one));
  debugPrintfEXT("%v4f|%.1v2f|%v3u", vec4(1, 2.5, -3, 4) * one, f16vec2(0.5, 8) * float16_t(one), uvec3(one, 2, 3));
  debugPrintfEXT("%.12f %05.1f%% %#06x %d", 1.0lf / (3 * one), 9.25 * one + 0.01, 255 * one, one == 1);
  debugPrintfEXT("plain");
})",
                                   {1});
  const Json result = shaderprobe_json(capture.on("printf", 0));
  EXPECT_EQ(column(result["messages"], "text"),
            Json({"1152921504606846977 then -1", "-100 200 -300 ffff -5000000000",
                  "1.000000, 2.500000, -3.000000, 4.000000|0.5, 8.0|1, 2, 3",
                  "0.333333333333 009.3% 0x00ff 1", "plain"}));
  EXPECT_EQ(column(result["messages"], "line"), "[7, 8, 9, 10, 11]"_j);
  EXPECT_EQ(result["messages"][0]["event"], capture.events[0]);
  EXPECT_EQ(result["mismatches"], Json::array());
  EXPECT_EQ(result["fidelity"]["identical"], true);
}

TEST_F(Printf, AMismatchIsReportedAndNotGarbled) {
  const Capture capture = dispatch(kStart + R"(void main() {
  debugPrintfEXT("%d and %d", 1.5 * data[0]);
  debugPrintfEXT("%v2f %n\x1b[0m", vec3(data[0]));
})",
                                   {1});
  const Json result = shaderprobe_json(capture.on("printf", 0));
  EXPECT_EQ(column(result["messages"], "text"), Json({"1.5 and <missing>", "{1, 1, 1} %n\x1b[0m"}));
  EXPECT_EQ(column(result["mismatches"], "line"), "[6, 6, 7, 7]"_j);
  const test::Run run = shaderprobe(capture.on("printf", 0));
  EXPECT_THAT(
      run.err,
      HasSubstr(
          "a.comp:6 does not match its arguments: %d does not fit argument 1, of type float"));
  EXPECT_THAT(run.out, HasSubstr("compute thread 0,0,0, a.comp:7: {1, 1, 1} %n\\x1b[0m\n"));
}

TEST_F(Printf, ConstantStringsAsSlangPassesThemAndHlsl) {
  EXPECT_EQ(texts(dispatch({assemble(R"(OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %set = OpExtInstImport "NonSemantic.DebugPrintf"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %format = OpString "%s has %u"
    %name = OpString "100%d"
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %seven = OpConstant %uint 7
    %main = OpFunction %void None %function
    %start = OpLabel
    %call = OpExtInst %void %set 1 %format %name %seven
    OpReturn
    OpFunctionEnd)")})),
            Json({"100%d has 7"}));
  EXPECT_EQ(texts(dispatch({compile_glsl("a.comp", R"([numthreads(2, 1, 1)]
    void main(uint3 id : SV_DispatchThreadID) { printf("thread %u", id.x); })",
                                         {"-D", "-e", "main"})})),
            Json({"thread 0", "thread 1"}));
}

TEST_F(Printf, AHundredThousandArriveInOrderAndTheRestAreCounted) {
  const Capture capture = dispatch(kStart + R"(layout(local_size_x = 50) in;
void main() {
  for (uint i = 0; i < 4; i++) debugPrintfEXT("%u", 4 * gl_GlobalInvocationID.x + i);
})",
                                   {}, 500);
  const Json all = shaderprobe_json(capture.on("printf", 0));
  ASSERT_EQ(all["messages"].size(), 100'000);
  for (size_t i = 0; i < 100'000; ++i) ASSERT_EQ(all["messages"][i]["text"], std::to_string(i));
  EXPECT_EQ(all["dropped"], 0);
  const Json limited = shaderprobe_json(capture.on("printf", 0, {"--limit", "1234"}));
  EXPECT_EQ(limited["messages"].size(), 1234);
  EXPECT_EQ(limited["dropped"], 100'000 - 1234);
  // A message of one number takes 40 bytes.
  const Json small = shaderprobe_json(capture.on("printf", 0, {"--max-bytes", "40K"}));
  EXPECT_EQ(small["messages"].size(), 1024);
  EXPECT_EQ(small["dropped"], 100'000 - 1024);
  EXPECT_EQ(texts(capture, {"--thread", "7"}), Json({"28", "29", "30", "31"}));
}

TEST_F(Printf, HelperLanesAreSilentAndConditionsSelectWholeInvocations) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 color;
void main() {
  debugPrintfEXT("before");
  int sum = int(gl_FragCoord.x) + int(gl_FragCoord.y);
  if (sum == 4) discard;
  debugPrintfEXT("after %.0f", dFdx(gl_FragCoord.x));
  color = vec4(1);
})"),
                                            3, 3);
  EXPECT_EQ(texts(capture).size(), 9 + 8);
  EXPECT_EQ(texts(capture, {"--when", "sum == 4"}), Json({"before"}));
  EXPECT_EQ(texts(capture, {"--when", "sum < 1"}), Json({"before", "after 1"}));
  EXPECT_EQ(shaderprobe(capture.on("printf", 0, {"--when", "sum > 9"})).status, 1);
}

TEST_F(Printf, ALogPointCoversTheFrame) {
  const Capture capture = Tiles::capture(device, {1, 16, 0});
  const Json messages = shaderprobe_json(
      {"printf", capture.path, "--at", "tile.frag:5", "--var", "number,color.r"})["messages"];
  EXPECT_EQ(column(messages, "text"),
            Json({"number = 1, color.r = 1", "number = 1, color.r = 1", "number = 16, color.r = 16",
                  "number = 16, color.r = 16", "number = 0, color.r = 0"}));
  EXPECT_EQ(column(messages, "pixel"), "[[0, 0], [1, 0], [0, 0], [0, 1], [0, 0]]"_j);
  EXPECT_EQ(messages[2]["event"], capture.events[1]);
  const test::Run none = shaderprobe({"printf", capture.path});
  EXPECT_EQ(none.status, 0);
  EXPECT_THAT(none.err, HasSubstr("no shader calls printf"));
}

const std::string kLogged = R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer B { int data[]; };
int part(int n) {
  ivec2 pair;
  if (n > 0) pair.x = n;
  pair.y = 7;
  return pair.y * n;
}
void main() {
  int list[3];
  int total = 0;
  for (int i = 0; i < int(gl_GlobalInvocationID.x) + 2; i++) {
    list[i] = i * i;
    total += i > 0 ? part(2 - i) : 1;
  }
  for (int i = 5; i < 6; i++) {
    data[0] = total + i + list[1];
  }
})";

TEST_F(Printf, ALogPointPrintsOnceAfterEachRunOfItsLine) {
  for (const char* debug_info : {"-g", "-gVS"}) {
    SCOPED_TRACE(debug_info);
    const Capture capture = dispatch({compile_glsl("a.comp", kLogged, {debug_info})});
    EXPECT_EQ(texts(capture, {"--at", "a.comp:15", "--var", "i,total", "--var", "list"}),
              Json({"i = 0, total = 1, list = {0, ?, ?}", "i = 1, total = 8, list = {0, 1, ?}",
                    "i = 0, total = 1, list = {0, ?, ?}", "i = 1, total = 8, list = {0, 1, ?}",
                    "i = 2, total = 8, list = {0, 1, 4}"}));
    EXPECT_EQ(texts(capture, {"--at", "8", "--var", "n,pair", "--thread", "1"}),
              Json({"n = 1, pair = {1, 7}", "n = 0, pair = {?, 7}"}));
    EXPECT_EQ(texts(capture, {"--at", "18", "--var", "i", "--thread", "0"}), Json({"i = 5"}));
  }
}

TEST_F(Printf, ALogPointThatDoesNotFitSaysWhy) {
  const Capture capture = dispatch(kLogged);
  const auto expect = [&](const char* at, const char* name, const char* words) {
    const test::Run run = shaderprobe({"printf", capture.path, "--at", at, "--var", name});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(words));
  };
  expect("b.comp:8", "n", "no file called b.comp; it has a.comp");
  expect("a.comp:9", "n", "no code runs on line 9 of a.comp; try 8 or 12");
  expect("a.comp:8", "total", "total is not in scope on line 8");
  expect("a.comp:8", "nothing", "no input or written variable called nothing");
  expect("a.comp:8", "pair.w", "pair is a ivec2, so there is no pair.w");
}

TEST_F(Printf, WhatWasPrintedSurvivesTheLossOfTheDevice) {
  const Capture capture =
      dispatch(kStart + R"(void main() { debugPrintfEXT("last words %u", data[0]); })", {42});
  const test::Run run =
      shaderprobe(capture.on("printf", 0, {"--json"}), mock_layer(device.folder(), "losing"));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("the messages are those from before that"));
  EXPECT_EQ(column(run.json()["messages"], "text"), Json({"last words 42"}));
  EXPECT_EQ(run.json()["dropped"], nullptr);
}

}  // namespace
}  // namespace shaderprobe::test
