#include <fmt/format.h>

#include <random>

#include "replay/history/why.h"
#include "tests/history/painting.h"

namespace shaderprobe::test {
namespace {

using Slices = Painting;

TEST_F(Slices, HoldWhatTheValueNeedsAndTheBranchesThatCouldHaveChangedIt) {
  const Capture capture = dispatch(R"(#version 450
layout(binding = 0) buffer B { uint data[]; };
void main() {
  uint wanted = data[0];
  uint other = data[1];
  uvec2 pair = uvec2(data[2], data[3]);
  if (data[4] > 100u) wanted = data[5];
  if (data[6] > 0u) other += 1u;
  wanted += pair.y;
  data[7] = other + wanted;
})",
                                   {1, 2, 3, 4, 5, 6, 7, 8});
  const Json link =
      shaderprobe_json(capture.on("why", 0, {"--thread", "0", "--var", "wanted"}))["chain"].at(0);
  EXPECT_EQ(link["value"], Json({5}));
  EXPECT_EQ(column(link["statements"], "line"), Json({4, 6, 7, 9}));
  EXPECT_THAT(column(link["sources"], "offset"), testing::UnorderedElementsAre(0, 12, 16));
}

/// A compute shader in which each thread works out a number from inputs of its own.
class RandomProgram {
 public:
  static constexpr uint32_t kInputs = 24, kThreads = 64;

  explicit RandomProgram(uint32_t seed) : random_(seed) {}

  std::string text() {
    const std::string helper = statements(1, "return a;");
    return fmt::format(R"(#version 450
layout(local_size_x = {0}) in;
layout(binding = 0) readonly buffer In {{ uint inputs[]; }};
layout(binding = 1) buffer Out {{ uint outputs[]; }};
#define IN(n) inputs[gl_GlobalInvocationID.x * {1}u + n]
uint helper(uint a, inout uvec2 v) {{
  uint b = 1u, t[3] = uint[](1u, 2u, 3u);
{2}  return b;
}}
void main() {{
  uint a = 0u, b = 0u, t[3] = uint[](4u, 5u, 6u);
  uvec2 v = uvec2(0u);
{3}  a = helper(a, v);
{4}  uint result = {5};
  outputs[gl_GlobalInvocationID.x] = result;
}}
)",
                       kThreads, kInputs, helper, statements(2, ""), statements(1, ""),
                       expression(1));
  }

 private:
  uint32_t pick(uint32_t count) { return random_() % count; }

  std::string variable() {
    const std::array<std::string, 6> all = {"a", "b", "v.x", "v.y", "t[1]", "t[b % 3u]"};
    return all.at(pick(all.size()));
  }

  std::string expression(int depth) {
    if (depth == 0) return pick(2) == 0 ? fmt::format("IN({}u)", pick(kInputs)) : variable();
    const std::string left = expression(depth - 1), right = expression(depth - 1);
    if (pick(5) == 0) return fmt::format("({} ? {} : {})", condition(), left, right);
    return fmt::format("({} {} {})", left, "+^*-"[pick(4)], right);
  }

  std::string condition() { return fmt::format("({} & 1u) == 0u", expression(0)); }

  /// `leave` is a statement that ends the loop or the function around them, if there is one.
  std::string statements(int depth, const std::string& leave) {
    std::string text;
    for (int i = 0; i < 3; ++i) {
      const uint32_t kind = depth == 0 ? 0 : pick(5);
      const std::string first = kind == 3 ? expression(0) : kind < 2 ? variable() : condition();
      if (kind < 2) text += fmt::format("{} = {};\n", first, expression(1));
      if (kind == 2) text += fmt::format("if ({}) {{\n{}}}\n", first, statements(depth - 1, leave));
      if (kind == 3)
        text += fmt::format("for (uint n = {} % 3u; n > 0u; n--) {{\n{}}}\n", first,
                            statements(depth - 1, pick(2) == 0 ? "break;" : leave));
      if (!leave.empty() && pick(4) == 0) text += fmt::format("if ({}) {}\n", condition(), leave);
    }
    return text;
  }

  std::mt19937 random_;
};

// Thread 0 is sliced. Every other thread has its inputs, but for random ones outside that slice.
// --gtest_shuffle tries other shaders, and --gtest_random_seed repeats them.
TEST_F(Slices, NoInputOutsideASliceChangesTheValue) {
  constexpr uint32_t kShaders = 8, kInputs = RandomProgram::kInputs,
                     kThreads = RandomProgram::kThreads;
  const uint32_t first =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * kShaders : 0;
  std::mt19937 random(first);
  std::vector<uint32_t> inputs(size_t{kInputs} * kThreads);
  std::ranges::generate(inputs, std::ref(random));
  const gpu::Buffer results(device, {.size = 4 * size_t{kThreads}});
  std::vector<gpu::Pipeline> pipelines;
  for (uint32_t i = 0; i < kShaders; ++i) {
    const Words words = compile_glsl("a.comp", RandomProgram(first + i).text());
    pipelines.emplace_back(
        device, gpu::ComputeDescription{{i % 2 == 1 ? optimise(words) : words},
                                        {gpu::storage_buffer(gpu::Buffer::holding(device, inputs)),
                                         gpu::storage_buffer(results)}});
  }
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    for (const gpu::Pipeline& pipeline : pipelines) {
      pipeline.dispatch(cmd, 1);
      gpu::barrier(cmd);
    }
  }));
  Session session(capture.path);
  size_t left_out = 0;
  for (uint32_t i = 0; i < kShaders; ++i) {
    FrameReader frame(session);
    const Selection thread{.thread = Selection::Id{}};
    const auto followed =
        frame.follow(capture.events[i],
                     frame.trace(capture.events[i], thread, Detail::Everything).invocations.at(0));
    const DataFlow& flow = followed->flow;
    const Slice slice = slice_of(flow, session.shader(*followed->work, Stage::Compute).source(),
                                 flow.accesses.back().nodes);
    std::set<uint64_t> needed;
    for (const Slice::Read& each : slice.reads)
      needed.insert(flow.accesses[each.access].offset.value_or(~0U) / 4);
    for (const FlowAccess& access : flow.accesses)
      left_out += !access.is_store && access.offset && !needed.contains(*access.offset / 4) ? 1 : 0;
    std::vector<uint32_t> varied = inputs;
    for (size_t at = 0; at < varied.size(); ++at)
      varied[at] = needed.contains(at % kInputs) ? inputs[at % kInputs] : inputs[at];
    const gpu::Pipeline again = pipelines[i].with(
        {gpu::storage_buffer(gpu::Buffer::holding(device, varied)), gpu::storage_buffer(results)});
    device.submit([&](VkCommandBuffer cmd) { again.dispatch(cmd, 1); });
    const std::vector<uint32_t> values = results.read<uint32_t>();
    EXPECT_THAT(values, testing::Each(values[0])) << "seed " << first + i << ":\n"
                                                  << RandomProgram(first + i).text();
  }
  // A slice of everything would pass too.
  EXPECT_GT(left_out, kShaders);
}

}  // namespace
}  // namespace shaderprobe::test
