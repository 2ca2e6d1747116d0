// Lanes, helpers, overdraw and the cost of lines.

#include <gmock/gmock.h>

#include <numeric>

#include "instrument/profile/profile.h"
#include "tests/replay/tiles.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using LaneUse = Tracing;

// Subgroups of 4 to 64 lanes are all full here, and a quarter of each takes the branch.
constexpr const char* kQuarter = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float table[4]; float data[]; };
float rare(float v) {
  return sin(v) * cos(v);
}
void main() {
  uint id = gl_GlobalInvocationID.x;
  float sum = 0.0;
  for (int i = 0; i < 4; i++) {
    float weight = exp(-table[i] * table[i]);
    sum += weight * data[id];
  }
  if (id % 4u == 0u) {
    sum = rare(sum);
  }
  data[id] = sum;
})";

Capture capture_quarter(CapturingDevice& device) {
  std::vector<float> data(4 + 128);
  std::iota(data.begin(), data.end(), 0.0F);
  return capture_dispatch(device,
                          {{compile_glsl("a.comp", kQuarter)},
                           {gpu::storage_buffer(gpu::Buffer::holding(device, data))}},
                          2);
}

TEST_F(LaneUse, LinesHaveTheirInstructionsReadsAndLanes) {
  const Capture capture = capture_quarter(device);
  const Json profile = capture.profile({"--clock", "none"});
  const auto line = [&](int number) { return find(profile["lines"], "line", number); };
  // Two loads, two functions, a product and a return.
  EXPECT_EQ(line(5)["instructions"], 6 * 32);
  EXPECT_EQ(line(5)["lane_use"], 0.25);
  EXPECT_EQ(line(12)["lane_use"], 1);
  EXPECT_EQ(find(profile["functions"], "name", "rare")["lane_use"], 0.25);
  EXPECT_EQ(line(11)["buffer_reads"], 2 * 4 * 128);
  EXPECT_EQ(line(12)["buffer_reads"], 4 * 128);
  EXPECT_EQ(line(12)["texture_reads"], 0);
  EXPECT_EQ(line(11)["uniform_reads"], true);
  EXPECT_EQ(line(11)["uniform_value"], true);
  EXPECT_FALSE(line(12).contains("uniform_reads") || line(12).contains("uniform_value"));
  EXPECT_THAT(shaderprobe(capture.on("profile", 0, {"--clock", "none"})).out,
              HasSubstr("a.comp:11 computes the same in every invocation"));

  const NpyArray lanes = heatmap(capture.path, {"--metric", "lanes", "--function", "rare"}).cells;
  for (size_t x = 0; x < 128; ++x) EXPECT_EQ(lanes.at(x, 0), x % 4 == 0 ? 25 : 0);
  EXPECT_EQ(heatmap(capture.path, {"--metric", "lanes"}).cells.at(1, 0), 100);
  EXPECT_THAT(
      shaderprobe({"heatmap", capture.path, "--metric", "helpers", "-o", device.folder() / "a.png"})
          .err,
      HasSubstr("only fragment shaders have helper lanes"));
}

TEST_F(LaneUse, HelpersFillTheQuadsOfSmallTrianglesAndOverdrawCountsInstances) {
  const gpu::Pass pass = Tiles::pass(device);
  gpu::GraphicsDescription description = Tiles::description();
  // Its pixels are 0,0 to 2,0, 0,1 to 1,1, and 0,2: a whole quad, and two with one pixel each.
  description.vertex = {compile_glsl("a.vert", R"(#version 450
layout(location = 0) flat out int number;
void main() {
  number = 1;
  gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 3.5 / 8.0 - 1.0, 0.5, 1.0);
})")};
  const gpu::Pipeline pipeline(pass, description);
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vkCmdDraw(cmd, 3, 3, 0, 0);
    });
  }));
  const Json shader = capture.profile({"--clock", "none"})["shaders"].at(0);
  EXPECT_EQ(shader["invocations"], 3 * 6);
  EXPECT_EQ(shader["helper_share"], 0.5);
  EXPECT_EQ(shader["overdraw"], 3);
  const NpyArray helpers = heatmap(capture.path, {"--metric", "helpers"}).cells;
  EXPECT_EQ(std::vector({helpers.at(1, 1), helpers.at(2, 0), helpers.at(0, 2)}),
            std::vector({0.0, 75.0, 75.0}));
  EXPECT_EQ(heatmap(capture.path, {"--metric", "helpers", "--tile", "4"}).cells.at(0, 0), 50);
}

// One subgroup of 32 lanes: all enter a branch, and one calls a function that takes 100 ticks,
// while the others wait. The branch itself takes 10.
TEST(Ticks, ASubgroupsTimeIsChargedToTheCodeThatItRuns) {
  const auto region = [](Region::Kind kind, const char* name, uint32_t parent, uint32_t counter) {
    return Region{kind, name, {}, parent, {{counter}}, {}, {{counter}}, {{counter}}, counter};
  };
  const ProfileTable table{.regions = {region(Region::Kind::Function, "main", kNone, 0),
                                       region(Region::Kind::Branch, "branch", 0, 0),
                                       region(Region::Kind::Function, "rare", 1, 1)},
                           .counters = 2};
  ProfileBuilder builder(Stage::Compute, table, {32, 1});
  builder.set_lanes({32, 32});
  builder.add_times(Clock::Subgroup, Timers({0, 4, 32 * 5UL, 32, 32 * 10 + 31 * 100, 32, 100, 1}),
                    std::nullopt);
  std::vector<double> ticks;
  for (const ProfileNode& node : builder.finish().tree) ticks.push_back(node.self.weight() / 32);
  EXPECT_EQ(ticks, std::vector({5.0, 10.0, 100.0}));
}

TEST_F(LaneUse, OnACpuTheTextShowsTicksOnlyIfAsked) {
  const bool is_cpu = device.properties().deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  const Capture capture = capture_quarter(device);
  const std::string text = shaderprobe(capture.on("profile", 0)).out;
  EXPECT_EQ(text.find("total ticks") == std::string::npos, is_cpu);
  EXPECT_EQ(text.find("if it were free") == std::string::npos, is_cpu);
  EXPECT_THAT(shaderprobe(capture.on("profile", 0, {"--clock", "subgroup"})).out,
              HasSubstr("total ticks"));
}

}  // namespace
}  // namespace shaderprobe::test
