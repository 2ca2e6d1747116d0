#include <gmock/gmock.h>
#include <shaderprobe/instrument.h>

#include "tests/support/replaying.h"

namespace shaderprobe::test {
namespace {

using engine::Mode;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSource = R"(#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float roots[]; };
void main() {
  uint id = gl_GlobalInvocationID.x;
  for (uint i = 0; i < id; ++i) roots[id] += 1.0;
  roots[id] = sqrt(2.0 - roots[id]);
  debugPrintfEXT("thread %u", id);
})";

engine::Results run(Mode mode, const engine::Request& request) {
  gpu::Device device;
  const engine::ProbedShader shader(compile_glsl("a.comp", kSource),
                                    {.mode = mode, .set = 0, .binding = 1});
  const auto records = gpu::Buffer::holding(device, shader.records(request));
  const gpu::Pipeline pipeline(device,
                               {.compute = {shader.spirv()},
                                .bindings = {gpu::storage_buffer(gpu::Buffer(device, {.size = 16})),
                                             gpu::storage_buffer(records)}});
  device.submit([&](VkCommandBuffer cmd) { pipeline.dispatch(cmd, 1); });
  return shader.read(request, records.read<uint32_t>());
}

TEST(Library, TheExampleFollowsCollatz) {
  // From 1 to 8, the sequences have 0, 1, 7, 2, 5, 8, 16 and 3 steps.
  EXPECT_EQ(
      os::run({{sibling_program("shaderprobe-engine-example")}}).out,
      "In thread 5, n is 6 3 10 5 16 8 4 2 1\nmain is called 8 times\nnext is called 42 times\n");
}

TEST(Library, ATraceOpensOnTheCommandLine) {
  const TempFolder folder;
  const engine::Results results = run(Mode::Trace, {.first = {1, 0, 0}, .last = {1, 0, 0}});
  EXPECT_FALSE(results.truncated);
  EXPECT_THAT(shaderprobe({"trace", folder.write("a.json", results.trace_json)}).out,
              HasSubstr("uint id = 1"));
  EXPECT_TRUE(run(Mode::Trace, {.invocations = 3}).truncated);
  EXPECT_TRUE(run(Mode::Trace, {.words = 12}).invocations.at(0).truncated);
}

TEST(Library, MapsPrintsAndChecks) {
  const std::vector<uint64_t> cells = run(Mode::Heatmap, {.width = 4, .height = 1}).cells;
  const uint64_t pass = cells.at(1) - cells[0];
  EXPECT_GT(pass, 0);
  EXPECT_THAT(cells,
              ElementsAre(cells[0], cells[0] + pass, cells[0] + 2 * pass, cells[0] + 3 * pass));

  const std::vector<engine::Message> messages = run(Mode::Printf, {.first = {2, 0, 0}}).messages;
  ASSERT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[1].text, "thread 3");

  const std::vector<engine::Finding> findings = run(Mode::Check, {}).findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "nan");
  EXPECT_EQ(findings[0].place.line, 8);
  EXPECT_THAT(findings[0].example, ElementsAre(3, 0, 0));
}

TEST(Library, RefusesBadInput) {
  EXPECT_THROW(engine::ProbedShader(Words{1, 2, 3}, {}), std::runtime_error);
  const engine::ProbedShader shader(compile_glsl("a.comp", kSource), {});
  EXPECT_THROW(shader.read({}, Words(8)), std::runtime_error);
  EXPECT_THROW(shader.records({.invocations = ~0U}), std::runtime_error);
}

}  // namespace
}  // namespace shaderprobe::test
