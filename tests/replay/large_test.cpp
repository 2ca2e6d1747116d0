// Shaders that are large enough to get the probes that are cheap to compile.

#include <gmock/gmock.h>

#include "instrument/passes/runtime.h"
#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using std::to_string;

constexpr int kArms = 8;
constexpr int kStatements = 60;

/// The pixel in column x takes arm x, and then goes round the loop as often as its row says. Arm n
/// adds n + 1 to `sum`, kStatements times.
std::string large_source(const std::string& in_last_arm = "") {
  std::string text = R"(#version 450
layout(location = 0) out vec4 color;
int twice(int v) { return v * 2; }
void main() {
  int x = int(gl_FragCoord.x), sum = 0;
  float extra = 0.0;
)";
  for (int arm = 0; arm < kArms; ++arm) {
    text += "  if (x == " + to_string(arm) + ") {\n";
    for (int i = 0; i < kStatements; ++i)
      text += "    sum = (sum + " + to_string(arm + 1) + ") & 0xFFFF;\n";
    text += (arm + 1 == kArms ? in_last_arm : "") + "  }\n";
  }
  return text + R"(  for (int i = 0; i < int(gl_FragCoord.y); i++) {
    sum = twice(sum);
  }
  if (gl_FragCoord.y > 7.0) discard;
  color = vec4(sum, extra, 0, 1);
})";
}

class Large : public testing::Test {
 protected:
  Capture capture_of(const std::string& source) {
    return capture_fragments(device_, compile_glsl("a.frag", source));
  }

  CapturingDevice device_;
};

TEST_F(Large, APixelInKnownBlocksNeedsNoCompile) {
  const Capture capture = capture_of(large_source());
  Session session(capture.path);
  const uint32_t event = capture.events[0];
  ASSERT_TRUE(is_large(session.shader(session.work(event), Stage::Fragment).behaviour()));
  const auto steps_at = [&](uint32_t x, uint32_t y) {
    const TraceResult result = run(session, TraceRequest{event, {.pixels = {{x, y}}}});
    EXPECT_TRUE(result.info.fidelity.identical);
    return result.trace.invocations.at(0).steps.size();
  };
  const size_t one_pass = steps_at(2, 1);
  const uint32_t built = session.statistics().pipelines_built;
  const size_t two_passes = steps_at(2, 2);
  EXPECT_GT(two_passes, one_pass);
  EXPECT_EQ(steps_at(2, 3) - two_passes, two_passes - one_pass);
  EXPECT_EQ(session.statistics().pipelines_built, built);
  // All arms are equally long, and this one has no probes yet.
  EXPECT_EQ(steps_at(5, 1), one_pass);
  EXPECT_GT(session.statistics().pipelines_built, built);
}

TEST_F(Large, EveryTracedPixelHasAllItsValues) {
  const Json row = invocations(capture_of(large_source()), {"--rect", "3,2,3,1"});
  ASSERT_EQ(row.size(), 3);
  for (int i = 0; i < 3; ++i) {
    const int step = 3 + i + 1;
    Json expected = Json::array();
    for (int n = 0; n <= kStatements; ++n) expected.push_back(n * step);
    for (const int factor : {2, 4}) expected.push_back(factor * kStatements * step);
    EXPECT_EQ(values(row[i], "sum"), expected);
  }
}

TEST_F(Large, AnArmOfTheLastPassIsTracedWhileNeighboursGoOn) {
  const Capture capture =
      capture_of(large_source(R"(    int pass = 0, mark = 1, row = int(gl_FragCoord.y);
    do {
      if (pass == row) mark = 7;
    } while (++pass <= row);
    extra = float(mark);
)"));
  EXPECT_EQ(values(invocations(capture, {"--pixel", "7,2"}).at(0), "mark"), "[1, 7]"_j);
}

TEST_F(Large, TheShaderCanMarkAPixel) {
  std::string source = large_source("    dbg_EnableTraceRecording(gl_FragCoord.y == 1.5);\n");
  source.insert(source.find("int twice"), "void dbg_EnableTraceRecording(bool on) {}\n");
  const Json marked = invocations(capture_of(source), {"--marked"});
  ASSERT_EQ(marked.size(), 1);
  EXPECT_EQ(values(marked[0], "sum"), Json::array({2 * kArms * kStatements}));
}

TEST_F(Large, DerivedCountsAreExact) {
  const std::string source = large_source();
  const Json profile = capture_of(source).profile({"--repeats", "1"});
  const auto hits = [&](const std::string& text) {
    return find(profile["lines"], "line", line_of(source, text))["hits"];
  };
  constexpr int kPasses = 8 * (0 + 1 + 2 + 3 + 4 + 5 + 6 + 7);
  EXPECT_EQ(profile["fidelity"]["identical"], true);
  EXPECT_EQ(hits("if (x == 3)"), 64);
  EXPECT_EQ(hits("(sum + 4)"), 8);
  EXPECT_EQ(hits("sum = twice"), kPasses);
  EXPECT_EQ(hits("color = "), 56);
  EXPECT_EQ(find(profile["branches"], "line", line_of(source, "x == 3"))["taken"], 8);
  EXPECT_EQ(find(profile["regions"], "kind", "loop")["iterations"], kPasses);
  const Json& twice = find(profile["functions"], "name", "twice");
  EXPECT_EQ(twice["calls"], kPasses);
  EXPECT_TRUE(twice["clocks"]["subgroup"].contains("total_ticks"));
}

TEST_F(Large, EachStageIsTimedByItsOwnCounts) {
  const Json both = capture_of(large_source())
                        .profile({"--stage", "vertex", "--stage", "fragment", "--repeats", "1"});
  EXPECT_TRUE(
      find(both["functions"], "name", "twice")["clocks"]["subgroup"].contains("total_ticks"));
}

TEST_F(Large, CheckFindsAFaultInOneArm) {
  const std::string source = large_source("    extra = sqrt(2.0 - gl_FragCoord.y);\n");
  const Json findings =
      shaderprobe({"check", capture_of(source).path, "--json"}).json()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["line"], line_of(source, "sqrt"));
  EXPECT_EQ(findings[0]["count"], 6);
  EXPECT_EQ(shaderprobe({"check", capture_of(large_source()).path}).status, 0);
}

}  // namespace
}  // namespace shaderprobe::test
