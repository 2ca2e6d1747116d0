#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using Selecting = Tracing;
using testing::HasSubstr;

/// The x of each thread that meets the condition.
Json matching(const Capture& capture, const std::string& condition) {
  Json found = Json::array();
  for (const Json& run : invocations(capture, {"--when", condition})) {
    found.push_back(run["thread"][0]);
  }
  return found;
}

const std::string kNumbers = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
layout(binding = 0) buffer B { float data[]; };
void main() {
  int n = int(gl_LocalInvocationIndex) - 2;
  float f = data[n + 2];
  uint64_t big = (1ul << 53) + gl_LocalInvocationIndex;
  int64_t low = int64_t(n) << 40;
  double d = n * 0.1lf;
  ivec2 v = ivec2(n, -n);
  int table[40];
  table[n + 2] = 7;
  bool odd = (n & 1) != 0;
  data[n + 10] = float(big) + float(low) + float(d) + v.y + table[n + 2] + float(odd);
})";
// -1, -0, 0.1, NaN and infinity.
const std::vector<uint32_t> kFloats = {0xBF800000, 0x80000000, 0x3DCCCCCD, 0x7FC00000, 0x7F800000};

TEST_F(Selecting, WhenComparesFloatsAsTheShaderWould) {
  const Capture capture = dispatch(kNumbers, kFloats);
  EXPECT_EQ(matching(capture, "f < 0"), "[0]"_j);
  EXPECT_EQ(matching(capture, "f >= 0"), "[1, 2, 4]"_j);
  EXPECT_EQ(matching(capture, "f != 0.1"), "[0, 1, 3, 4]"_j);
  EXPECT_EQ(matching(capture, "f == nan"), "[3]"_j);
  EXPECT_EQ(matching(capture, "f==inf"), "[4]"_j);
  EXPECT_EQ(matching(capture, "d <= -0.1"), "[0, 1]"_j);
}

TEST_F(Selecting, WhenComparesIntegersComponentsAndElements) {
  const Capture capture = dispatch(kNumbers, kFloats);
  EXPECT_EQ(matching(capture, "n < -0.5"), "[0, 1]"_j);
  EXPECT_EQ(matching(capture, "big == 9007199254740993"), "[1]"_j);
  EXPECT_EQ(matching(capture, "low < -1099511627776"), "[0]"_j);
  EXPECT_EQ(matching(capture, "v.y == 2"), "[0]"_j);
  EXPECT_EQ(matching(capture, "v == 2"), "[0, 4]"_j);
  EXPECT_EQ(matching(capture, "table[3] == 7"), "[3]"_j);
  EXPECT_EQ(matching(capture, "odd == true"), "[1, 3]"_j);
}

TEST_F(Selecting, WhenSaysThatNothingMatchesOrThatTheNameIsUnknown) {
  const Capture capture = dispatch(kNumbers, kFloats);
  EXPECT_EQ(shaderprobe(capture.on("trace", 0, {"--when", "n > 2"})).status, 1);
  const auto unknown = shaderprobe(capture.on("trace", 0, {"--when", "nope > 2"}));
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("nope"));
}

TEST_F(Selecting, WhenIgnoresPartsThatWereNotWritten) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { int data[]; };
void main() {
  ivec2 v;
  v.x = int(gl_LocalInvocationIndex);
  data[v.x] = v.x;
})");
  EXPECT_EQ(matching(capture, "v == 0"), "[0]"_j);
}

TEST_F(Selecting, MoreMatchesThanTheLimitKeepsTheLowestIds) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 64) in;
void main() { uint rest = gl_GlobalInvocationID.x % 3; })",
                                   {}, 3600);
  const Json json = capture.trace({"--when", "rest == 2", "--limit", "3"});
  EXPECT_EQ(column(json["invocations"], "thread"), "[[2,0,0], [5,0,0], [8,0,0]]"_j);
  EXPECT_EQ(json["matched"], 64 * 3600 / 3);
  EXPECT_EQ(json["truncated"], true);
}

TEST_F(Selecting, ARectangleComesInAStableOrderUnderTheLimit) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(gl_FragCoord.xy, 0, 1); })"));
  const Json all = capture.trace({"--rect", "1,2,5,4"});
  const auto pixels = column(all["invocations"], "pixel").get<std::vector<std::array<int, 2>>>();
  ASSERT_EQ(pixels.size(), 20U);
  for (int i = 0; i < 20; ++i) EXPECT_THAT(pixels[i], testing::ElementsAre(1 + i % 5, 2 + i / 5));
  EXPECT_EQ(all["truncated"], false);
  EXPECT_EQ(output(all["invocations"][19], "color"), "[5.5, 5.5, 0, 1]"_j);

  const Json some = capture.trace({"--rect", "1,2,5,4", "--limit", "3"});
  ASSERT_EQ(some["invocations"].size(), 3U);
  for (size_t i = 0; i < 3; ++i) EXPECT_EQ(some["invocations"][i], all["invocations"][i]);
  EXPECT_EQ(some["matched"], 20);
  EXPECT_EQ(some["truncated"], true);
}

TEST_F(Selecting, MarkedObeysEnableAndPause) {
  const Json run = only(dispatch(R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int data[]; };
void dbg_EnableTraceRecording(bool on) {}
void dbg_PauseTraceRecording(bool on) {}
void main() {
  int n = 1;
  dbg_EnableTraceRecording(gl_LocalInvocationIndex == 6);
  n = 2;
  dbg_PauseTraceRecording(true);
  n = 3;
  dbg_PauseTraceRecording(false);
  n += 1;
  dbg_EnableTraceRecording(false);
  n = 5;
  data[gl_LocalInvocationIndex] = n;
})"),
                        {"--marked"});
  EXPECT_EQ(run["thread"], "[6, 0, 0]"_j);
  EXPECT_EQ(values(run, "n"), "[2, 4]"_j);
  EXPECT_EQ(steps(run, "resume").size(), 2U);
}

TEST_F(Selecting, MarkedReportsOutputsThatWereWrittenWhileRecordingWasOff) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void dbg_EnableTraceRecording(bool on) {}
void main() {
  color = vec4(gl_FragCoord.xy, 0, 1);
  dbg_EnableTraceRecording(gl_FragCoord.xy == vec2(2.5, 3.5));
})"));
  EXPECT_EQ(output(only(capture, {"--marked"}), "color"), "[2.5, 3.5, 0, 1]"_j);
}

TEST_F(Selecting, MoreRecordsThanTheBufferHoldsGrowsItThenSaysTruncated) {
  const Capture capture = dispatch(R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer B { int data[]; };
void main() {
  int sum = 0;
  for (int i = 0; i < data[0] && gl_GlobalInvocationID.x == 1; ++i) sum += i;
  data[1 + gl_GlobalInvocationID.x] = sum;
})",
                                   {2000}, 100);
  const Json cut = capture.trace({"--thread", "1,0,0", "--max-bytes", "8192"});
  EXPECT_EQ(cut["truncated"], true);
  EXPECT_EQ(cut["invocations"][0]["truncated"], true);
  const Json sums = values(cut["invocations"][0], "sum");
  ASSERT_GT(sums.size(), 2U);
  for (size_t i = 0; i < sums.size(); ++i) EXPECT_EQ(sums[i], i * (i - 1) / 2);

  const Json whole =
      capture.trace({"--thread", "1,0,0", "--max-bytes", cut["needed_bytes"].dump()});
  EXPECT_EQ(whole["truncated"], false) << whole["warnings"];
  EXPECT_EQ(values(whole["invocations"][0], "sum").back(), 1999 * 1000);

  // Each of many threads gets an equal share at first, which the long one outgrows.
  const Json grown = capture.trace({"--when", "sum >= 0", "--limit", "1000"});
  EXPECT_EQ(grown["truncated"], false) << column(grown["invocations"], "truncated");
  EXPECT_EQ(column(steps(grown["invocations"][0], "branch"), "value"), "[true, false]"_j);
  EXPECT_EQ(values(grown["invocations"][1], "sum").back(), 1999 * 1000);
}

}  // namespace
}  // namespace shaderprobe::test
