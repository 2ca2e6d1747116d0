// Traces of arithmetic that a driver regroups unless its middle is recorded.

#include <gtest/gtest.h>

#include <cmath>

#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/support/replaying.h"

namespace shaderprobe::test {
namespace {

// Lavapipe multiplies `product` by the constant first, and GPUs fuse `scaled` into the sum. The
// hash magnifies both.
constexpr const char* kShader = R"(#version 450
layout(location = 0) out vec4 color;
float hash(float x) {
  float scaled = 34.7 * x;
  float sum = scaled + 1.3;
  float product = sum * sqrt(x);
  return fract(product * 289.3);
}
void grow(inout vec2 v) {
  v.y = v.x * 3.0;
}
void main() {
  float lifted = sqrt(gl_FragCoord.x) + 1.1;
  float shifted = sqrt(gl_FragCoord.y) + lifted;
  vec2 pair = vec2(gl_FragCoord.y, 0);
  grow(pair);
  float total = 0.0;
  for (int i = 0; i < int(gl_FragCoord.y); i++) total = total * 2.0 + 1.0;
  color = vec4(hash(hash(shifted)), pair.y, total, 1);
})";

std::map<std::string, std::vector<float>> last_components(const Invocation& invocation) {
  std::map<std::string, std::vector<float>> values;
  invocation.steps.for_each([&](uint32_t, const Step& step) {
    if (step.kind() != StepKind::Value) return;
    values[step.name()].push_back(std::bit_cast<float>(step.value().words.back()));
  });
  return values;
}

TEST(Recompute, KeepsTheOutputsAndShowsTheRightValues) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kShader), 16, 16);
  Session session(capture.path);
  const Image picture = session.target(capture.events[0]).value();
  TraceRequest request{capture.events[0], {.pixels = Selection::Pixels{5, 3}}};
  const TraceResult result = run(session, request);
  EXPECT_TRUE(result.info.fidelity.identical);
  EXPECT_TRUE(result.info.fidelity.recomputed);

  const Invocation& fragment = result.trace.invocations.at(0);
  EXPECT_EQ(std::bit_cast<float>(outputs_of(fragment).at(0).value().words[0]), picture.at(5, 3)[0]);
  auto values = last_components(fragment);
  const double shifted = std::sqrt(5.5) + 1.1 + std::sqrt(3.5);
  EXPECT_NEAR(values["shifted"].at(0), shifted, 2e-6);
  EXPECT_NEAR(values["scaled"].at(0), 34.7 * shifted, 1e-3);
  EXPECT_NEAR(values["sum"].at(0), 34.7 * shifted + 1.3, 1e-3);
  EXPECT_EQ(values["pair"], (std::vector<float>{0, 10.5}));
  EXPECT_EQ(values["total"], (std::vector<float>{0, 1, 3, 7}));

  request.may_recompute = false;
  const Fidelity direct = run(session, request).info.fidelity;
  EXPECT_FALSE(direct.identical);
  EXPECT_EQ(direct.deterministic, true);
}

}  // namespace
}  // namespace shaderprobe::test
