#include "replay/os/files.h"
#include "tests/compare/scenes.h"

namespace shaderprobe::test {
namespace {

using Devices = Painting;

/// Lavapipe's subgroups are as wide as the vectors that it is told to use, so it can be two
/// devices.
const Environment kFourLanes = {{"LP_NATIVE_VECTOR_WIDTH", "128"}},
                  kEightLanes = {{"LP_NATIVE_VECTOR_WIDTH", "256"}};

TEST_F(Devices, ASavedRunNamesTheFirstEventAndTheFirstLineThatMatters) {
  const std::string source = R"(#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0, rgba32f) uniform writeonly image2D sums;
void main() {
  uint unused = gl_SubgroupSize;
  float one = 1.0 + float(unused) * 1e-6;
  float total = subgroupAdd(one);
  imageStore(sums, ivec2(gl_GlobalInvocationID.xy), vec4(total / 8.0));
})";
  const gpu::Image sums = image("Sums");
  const gpu::Pass first(device, {{image("Screen")}});
  const gpu::Pipeline solid(first, painter());
  const gpu::Pipeline sum(device, gpu::ComputeDescription{{compile_glsl("sum.comp", source)},
                                                          {gpu::storage_image(sums)}});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    first.run(cmd, [&] { paint(cmd, solid, {{1, 0, 0, 1}}); });
    sum.dispatch(cmd, 1, 8);
  }));
  const std::string saved = device.folder() / "run.json";
  ASSERT_EQ(shaderprobe({"diff", capture.path, "--save", saved}, kFourLanes).status, 0);
  EXPECT_EQ(shaderprobe({"diff", capture.path, saved}, kFourLanes).status, 0);

  const test::Run run = shaderprobe({"diff", capture.path, saved, "--json"}, kEightLanes);
  EXPECT_EQ(run.status, 1) << run.err;
  const Json parting = run.json()["parting"];
  EXPECT_EQ(Json({parting["event"], parting["resource"], parting["count"]}),
            Json({capture.events[1], "Sums", 64}));
  EXPECT_EQ(parting["line"]["line"], line_of(source, "subgroupAdd"));
  EXPECT_NEAR(parting["line"]["a"], 8, 0.001);
  EXPECT_NEAR(parting["line"]["b"], 4, 0.001);
}

TEST_F(Devices, WithoutATraceOfThePixelItsUndefinedLineIsTheSuspect) {
  const std::string source = R"(#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(location = 0) out vec4 color;
void main() {
  uvec2 at = uvec2(gl_FragCoord.xy);
  float low = at == uvec2(3, 1) ? float(gl_SubgroupSize) / 8.0 : 0.0;
  float level = min(clamp(0.0, low, 0.25), 0.0) + 0.5 * low;
  color = vec4(level + (at.y == 7u ? 1.0 : 0.0), 0.0, 0.0, 1.0);
})";
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", source), 8, 8);
  const std::string saved = device.folder() / "run.json";
  ASSERT_EQ(shaderprobe({"diff", capture.path, "--save", saved}, kFourLanes).status, 0);
  const Json parting =
      shaderprobe({"diff", capture.path, saved, "--json"}, kEightLanes).json()["parting"];
  EXPECT_EQ(Json({parting["example"], parting["line"]}), "[[3, 1], null]"_json);
  EXPECT_EQ(column(parting["suspects"], "line"), Json({line_of(source, "clamp")}));
}

TEST_F(Devices, ARunThatIsCutDamagedOrOfAnotherCaptureNeverPasses) {
  const gpu::Pass pass(device, {{gpu::Image(device, {.width = 64, .height = 64})}});
  const gpu::Pipeline solid(pass, painter());
  const auto frame = [&](float red) {
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] { paint(cmd, solid, {{red, 0, 0, 1}}); });
    }));
  };
  const Capture capture = frame(1);
  const TempFolder work;
  ASSERT_EQ(
      shaderprobe({"diff", capture.path, "--save", work / "cut.json", "--max-bytes", "4K"}).status,
      0);
  const test::Run cut = shaderprobe({"diff", capture.path, work / "cut.json", "--json"});
  EXPECT_EQ(Json({cut.status, cut.json()["same"]}), Json({3, nullptr}));

  const test::Run other = shaderprobe({"diff", frame(2).path, work / "cut.json"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, testing::HasSubstr("another capture"));
  work.write("half.json", os::read_file(work / "cut.json").substr(0, 300));
  EXPECT_EQ(shaderprobe({"diff", capture.path, work / "half.json"}).status, 2);
  EXPECT_EQ(shaderprobe({"diff", capture.path, "--save", capture.path}).status, 2);
}

}  // namespace
}  // namespace shaderprobe::test
