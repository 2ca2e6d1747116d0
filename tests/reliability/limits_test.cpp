// Past each limit in docs/limits.md comes a clear refusal, within 2 GB.

#include <fmt/format.h>

#include "tests/instrument/modules.h"
#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Limits : public Surviving {
 protected:
  /// Drivers reserve far more addresses than they use, so the cap is on data.
  os::Output capped(const std::string& arguments) const {
    return shell("ulimit -d 2000000; exec shaderprobe " + arguments);
  }

  void expect_refusal(const std::string& arguments, const std::string& words) const {
    const os::Output run = capped(arguments);
    EXPECT_EQ(run.status.code, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(words));
  }

  std::string instrumenting(const Words& words) const {
    work.write("in.spv", bytes_of(words));
    return "instrument in.spv --mode trace -o out.spv";
  }

  static Words nested(int depth) {
    std::string types = "%t0 = OpTypeFloat 32\n";
    for (int i = 1; i <= depth; ++i) types += fmt::format("%t{} = OpTypeStruct %t{}\n", i, i - 1);
    return assemble(fmt::format(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
{0}%pointer = OpTypePointer Function %t{1}
%zero = OpConstantNull %t{1}
%main = OpFunction %void None %signature
%start = OpLabel
%deep = OpVariable %pointer Function
OpStore %deep %zero
OpReturn
OpFunctionEnd)",
                                types, depth));
  }
};

TEST_F(Limits, OfModules) {
  EXPECT_TRUE(capped(instrumenting(nested(255))).status.ok());
  expect_refusal(instrumenting(nested(50'000)), "its types nest over 255 deep");

  Words words = nested(1);
  words[3] = 4'000'000;
  EXPECT_TRUE(capped(instrumenting(words)).status.ok());
  words[3] = 0x3FFFFF;
  expect_refusal(instrumenting(words), "id bound would be over the limit of 4194303");
  words[3] = ~0U;
  expect_refusal(instrumenting(words), "is over the limit of 4194303");

  std::filesystem::resize_file(work / "in.spv", uint64_t{8} << 30);
  expect_refusal("instrument in.spv --mode trace -o out.spv", "over the limit of 64 MiB");
  expect_refusal("instrument /dev/zero --mode trace -o out.spv", "over the limit of 64 MiB");
}

TEST_F(Limits, OfSavedResults) {
  work.write("deep.json", "{\"steps\":" + std::string(1'000'000, '['));
  expect_refusal("trace deep.json", "nests too deeply");
  std::filesystem::resize_file(work / "deep.json", uint64_t{8} << 30);
  expect_refusal("trace deep.json", "over the limit of 4096 MiB");
}

TEST_F(Limits, OfGrids) {
  // The dispatch is never replayed with probes, and without them it does nothing.
  const Capture wide = capture_dispatch(device, {.compute = {compile_glsl("a.comp", R"(#version 450
layout(local_size_x = 32, local_size_y = 32) in;
void main() { uint own = gl_GlobalInvocationID.x; })")}},
                                        513, 512);
  const std::string on =
      fmt::format(" '{}' --event {} -o a.npy", wide.path.string(), wide.events[0]);
  expect_refusal("heatmap" + on, "16416x16384 cells are over the limit of 268435456; use --tile");
  expect_refusal("watch --var own" + on, "more than watch can hold");
}

TEST_F(Limits, OfRecordsAndInvocationsCutATraceAndSaySo) {
  const std::string trace = "trace \"$capture\" --event $draw --rect 0,0,64,64 --json ";
  const os::Output few = capped(trace + "--limit 5");
  EXPECT_EQ(Json::parse(few.out)["invocations"].size(), 5);
  EXPECT_THAT(few.err, HasSubstr("4096 fragment invocations match, and the first 5 are traced"));
  const os::Output small = capped(trace + "--limit 4096 --max-bytes 300000");
  EXPECT_EQ(Json::parse(small.out)["truncated"], true);
  const os::Output greedy = capped(trace + "--limit 4000000000 --max-bytes 1000G");
  EXPECT_EQ(Json::parse(greedy.out)["invocations"].size(), 4096) << greedy.err;
}

}  // namespace
}  // namespace shaderprobe::test
