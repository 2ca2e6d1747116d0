#include "replay/analysis/trace.h"
#include "replay/session/session.h"
#include "tests/support/tracing.h"
#include "tests/trace/random_shader.h"

namespace shaderprobe::test {
namespace {

/// In the form of RandomShader::events, and the last store.
std::pair<std::vector<std::string>, uint32_t> events_of(const Invocation& invocation) {
  std::vector<std::string> events;
  uint32_t stored = 0;
  invocation.steps.for_each([&](uint32_t, const Step& step) {
    const Value value = step.value();
    if (step.kind() == StepKind::Store) stored = value.words[0];
    if (step.kind() == StepKind::Value || (step.kind() == StepKind::Exit && value.exists())) {
      events.push_back(step.name() + (step.kind() == StepKind::Value ? "=" : ":") +
                       to_text(invocation.steps.table().types, value));
    }
  });
  return {events, stored};
}

using RandomShaders = Tracing;

// --gtest_shuffle tries other shaders, and --gtest_random_seed repeats them.
TEST_F(RandomShaders, MatchACpuStepByStepAndKeepTheirOutputs) {
  constexpr uint32_t kShaders = 8;
  const uint32_t first =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * kShaders : 0;
  const std::vector<uint32_t> inputs = {0, 1, 2, 3, 77, 1000, 0x80000000, 0xFFFFFFFF};
  const auto is_optimised = [](uint32_t index) { return index % 4 == 3; };
  std::vector<RandomShader> shaders;
  std::vector<gpu::Pipeline> pipelines;
  for (uint32_t i = 0; i < kShaders; ++i) {
    shaders.push_back(random_shader(first + i, inputs));
    const Words words = compile_glsl("a.comp", shaders[i].source);
    const gpu::Binding data = gpu::storage_buffer(gpu::Buffer::holding(device, inputs));
    pipelines.emplace_back(
        device, gpu::ComputeDescription{{is_optimised(i) ? optimise(words) : words}, {data}});
  }
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    for (const gpu::Pipeline& pipeline : pipelines) pipeline.dispatch(cmd, 1);
  }));

  Session session(capture.path);
  for (uint32_t i = 0; i < kShaders; ++i) {
    SCOPED_TRACE("seed " + std::to_string(first + i) + ":\n" + shaders[i].source);
    const TraceResult result =
        run(session,
            TraceRequest{.event = capture.events[i], .selection = {.workgroup = Selection::Id{}}});
    EXPECT_TRUE(result.info.fidelity.identical);
    ASSERT_EQ(result.trace.invocations.size(), inputs.size());
    for (size_t thread = 0; thread < inputs.size(); ++thread) {
      const auto [events, stored] = events_of(result.trace.invocations[thread]);
      ASSERT_EQ(stored, shaders[i].results[thread]) << "thread " << thread;
      if (is_optimised(i)) continue;
      ASSERT_EQ(events, shaders[i].events[thread]) << "thread " << thread;
    }
  }
}

}  // namespace
}  // namespace shaderprobe::test
