#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <gmock/gmock.h>
#include <png.h>

#include "replay/report/heatmap_report.h"
#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

using testing::Each;
using testing::ElementsAre;

// The pixel in column x calls `work` x times.
constexpr const char* kColumnShader = R"(#version 450
layout(location = 0) out vec4 color;
float work(float v) {
  return v + 1.0;
}
void main() {
  float sum = 0.0;
  for (int i = 0; i < int(gl_FragCoord.x); i++) sum = work(sum);
  color = vec4(sum);
})";

const Arguments kInvocations = {"--metric", "invocations"};

TEST(Heatmap, InstructionsFollowTheLoopAndAreTheSameOnEveryRun) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kColumnShader), 7, 5);
  const HeatmapRun run = heatmap(capture.path, {"--metric", "instructions"});
  ASSERT_EQ(run.cells.width, 7);
  ASSERT_EQ(run.cells.height, 5);
  // Outside the loop: 3 before it and 4 after. Its header and test: 7. Its body, 5, `work`, 3,
  // and its step, 4.
  for (size_t cell = 0; cell < 35; ++cell) EXPECT_EQ(run.cells.values[cell], 14 + 19 * (cell % 7));
  EXPECT_EQ(heatmap(capture.path, {"--metric", "instructions"}).cells.values, run.cells.values);
  EXPECT_EQ(capture.profile()["functions"][0]["total_instructions"], run.json["sum"]);
}

TEST(Heatmap, OfOneFunction) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kColumnShader), 4, 1);
  const auto cells = [&](const char* metric) {
    return heatmap(capture.path, {"--metric", metric, "--function", "work"}).cells.values;
  };
  EXPECT_THAT(cells("invocations"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(cells("instructions"), ElementsAre(0, 3, 6, 9));
  EXPECT_THAT(cells("time"), ElementsAre(0, testing::Gt(0), testing::Gt(0), testing::Gt(0)));
  EXPECT_EQ(
      shaderprobe({"heatmap", capture.path, "--function", "none", "-o", device.folder() / "a.npy"})
          .status,
      2);
}

TEST(Heatmap, TimeIsZeroOnlyWhereNothingRan) {
  CapturingDevice device;
  const Capture capture = Tiles::capture(device, {2 * 16 + 4});
  for (const char* clock : {"subgroup", "device"}) {
    const HeatmapRun run = heatmap(capture.path, {"--clock", clock});
    for (size_t cell = 0; cell < 256; ++cell)
      EXPECT_EQ(run.cells.values[cell] > 0, cell % 16 < 5 && cell / 16 < 3) << cell;
    EXPECT_EQ(run.json["timing"]["clock"], clock);
    EXPECT_GT(run.json["timing"]["overhead"], 0);
  }
  const NpyArray tiled = heatmap(capture.path, {"--metric", "invocations", "--tile", "3x2"}).cells;
  EXPECT_EQ(tiled.width, 6);
  EXPECT_EQ(tiled.height, 8);
  EXPECT_THAT(
      (std::array{tiled.at(0, 0), tiled.at(1, 0), tiled.at(0, 1), tiled.at(1, 1), tiled.at(2, 0)}),
      ElementsAre(6, 4, 3, 2, 0));
}

/// Four full-screen draws at one depth, of which the depth test passes only the first.
Capture capture_stack(CapturingDevice& device, const std::string& statement) {
  const gpu::Pass pass(device, {{gpu::Image(device, {.width = 8, .height = 8})},
                                gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 8, 8})});
  const Words fragment =
      compile_glsl("a.frag", "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { " +
                                 statement + " color = vec4(1); }");
  const gpu::Pipeline pipeline(
      pass, {.vertex = {fullscreen_vertex_shader()}, .fragment = {fragment}, .depth_test = true});
  return Capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      for (int i = 0; i < 4; ++i) pipeline.draw(cmd, 3);
    });
  }));
}

TEST(Heatmap, HiddenDrawsStayHidden) {
  CapturingDevice device;
  const Capture capture = capture_stack(device, "");
  const HeatmapRun run = heatmap(capture.path, kInvocations);
  EXPECT_THAT(run.cells.values, Each(1));
  EXPECT_TRUE(run.json["warnings"].empty());
  EXPECT_EQ(capture.profile({}, 3)["invocations"], 0);
}

TEST(Heatmap, SaysSoWhereEarlyTestsWouldChangeThePicture) {
  CapturingDevice device;
  const HeatmapRun run =
      heatmap(capture_stack(device, "if (gl_FragCoord.x < 2.0) discard;").path, kInvocations);
  EXPECT_THAT(run.cells.values, Each(4));
  EXPECT_EQ(run.json["fidelity"]["identical"], true);
  EXPECT_THAT(run.json["warnings"].at(0).get<std::string>(),
              testing::HasSubstr("hides are included"));
}

TEST(Heatmap, SamplesAddUp) {
  for (const bool per_sample : {false, true}) {
    CapturingDevice device;
    const gpu::Pass pass = Tiles::pass(device, {}, VK_SAMPLE_COUNT_4_BIT);
    const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                        .fragment = {compile_glsl("a.frag", kColumnShader)},
                                        .sample_shading = per_sample});
    const Capture capture(device.capture(
        [&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
    const HeatmapRun run = heatmap(capture.path, kInvocations);
    EXPECT_EQ(run.cells.at(2, 3), per_sample ? 4 : 1);
    EXPECT_EQ(run.json["fidelity"]["identical"], true);
    if (!per_sample) continue;
    EXPECT_EQ(heatmap(capture.path, {"--metric", "invocations", "--sample", "2"}).cells.at(2, 3),
              1);
  }
}

TEST(Heatmap, LayersAddUpOrArePicked) {
  CapturingDevice device;
  const gpu::Pass pass(device, {{gpu::Image(device, {.width = 4, .height = 4, .layers = 3})}});
  // Layer L gets L triangles.
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .geometry = {compile_glsl("a.geom", R"(#version 450
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 9) out;
    void main() {
      for (int i = 0; i < 9; i++) {
        gl_Layer = i < 3 ? 1 : 2;
        gl_Position = gl_in[i % 3].gl_Position;
        EmitVertex();
        if (i % 3 == 2) EndPrimitive();
      }
    })")},
                                      .fragment = {compile_glsl("a.frag", kColumnShader)}});
  const Capture capture(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  EXPECT_THAT(heatmap(capture.path, kInvocations).cells.values, Each(3));
  EXPECT_THAT(heatmap(capture.path, {"--metric", "invocations", "--layer", "2"}).cells.values,
              Each(2));
  EXPECT_THAT(
      heatmap(capture.path, {"--metric", "invocations", "--stage", "geometry"}).cells.values,
      ElementsAre(1));
}

TEST(Heatmap, ThreadsAndWorkgroupsOfASpecialisedSize) {
  CapturingDevice device;
  const gpu::Shader shader{compile_glsl("a.comp", R"(#version 450
    layout(local_size_x_id = 0, local_size_y = 2) in;
    void main() {})"),
                           "main",
                           {{0, 5}}};
  const Capture capture = capture_dispatch(device, {shader}, 3, 2, 4);
  const NpyArray threads = heatmap(capture.path, kInvocations).cells;
  EXPECT_EQ(threads.width, 15);
  EXPECT_EQ(threads.height, 4);
  EXPECT_THAT(threads.values, Each(4));
  EXPECT_THAT(heatmap(capture.path, {"--metric", "invocations", "--by-workgroup", "--layer", "1"})
                  .cells.values,
              ElementsAre(10, 10, 10, 10, 10, 10));
}

TEST(Heatmap, VerticesOfAnIndexedDraw) {
  CapturingDevice device;
  const gpu::Pass pass = Tiles::pass(device);
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .fragment = {compile_glsl("a.frag", kColumnShader)}});
  const gpu::Buffer indices = gpu::Buffer::holding<uint32_t>(device, {1, 900, 4});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      indices.bind_indices(cmd);
      vkCmdDrawIndexed(cmd, 3, 2, 0, 0, 0);
    });
  }));
  const NpyArray cells =
      heatmap(capture.path, {"--metric", "invocations", "--stage", "vertex"}).cells;
  ASSERT_EQ(cells.width, 901);
  ASSERT_EQ(cells.height, 2);
  for (size_t x = 0; x < 901; ++x) EXPECT_EQ(cells.at(x, 1), x == 1 || x == 4 || x == 900) << x;
}

TEST(Heatmap, PngAndExrFiles) {
  CapturingDevice device;
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kColumnShader), 4, 2);
  const auto write = [&](const char* name) {
    std::string path = device.folder() / name;
    shaderprobe_json(
        {"heatmap", capture.path, "--metric", "invocations", "--function", "work", "-o", path});
    return path;
  };
  Imf::InputFile exr(write("a.exr").c_str());
  std::vector<float> values(8);
  Imf::FrameBuffer pixels;
  pixels.insert("Y", Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(values.data()), 4, 16));
  exr.setFrameBuffer(pixels);
  exr.readPixels(0, 1);
  EXPECT_THAT(values, ElementsAre(0, 1, 2, 3, 0, 1, 2, 3));

  png_image png{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_file(&png, write("a.png").c_str()));
  png.format = PNG_FORMAT_RGB;
  std::vector<Color> colors(size_t{png.width} * png.height);
  ASSERT_TRUE(png_image_finish_read(&png, nullptr, colors.data(), 0, nullptr));
  EXPECT_GT(png.height, png.width / 2) << "a legend lies beneath the cells";
  const auto cell = [&](uint32_t x) { return colors[png.width * x / 4 + 8]; };
  // Black, then the start, the middle and the end of viridis.
  EXPECT_THAT(
      (std::array{cell(0), cell(1), cell(2), cell(3)}),
      ElementsAre(Color{0, 0, 0}, Color{68, 1, 84}, Color{33, 145, 140}, Color{253, 231, 37}));
}

TEST(Heatmap, AnOutlierDoesNotSetTheScaleAndTheFrameShowsThrough) {
  Heatmap map{.width = 1000, .height = 2, .cells = std::vector<uint64_t>(2000), .events = {{1}}};
  for (size_t i = 0; i < 1000; ++i) map.cells[i] = 100 + i;
  map.cells[500] = 1'000'000'000;
  const HeatmapStatistics found = statistics_of(map);
  EXPECT_EQ(found.max, 1'000'000'000);
  EXPECT_NEAR(found.low, 110, 2);
  EXPECT_NEAR(found.high, 1090, 2);
  const Image white{.width = 1000, .height = 2, .texels = {2000, {1, 1, 1, 1}}};
  EXPECT_EQ(draw_heatmap(map, {.backdrop = &white, .opacity = 0.5}).at(0, 0),
            (Color{162, 128, 170}));
}

}  // namespace
}  // namespace shaderprobe::test
