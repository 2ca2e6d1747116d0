#include <ImfRgbaFile.h>
#include <png.h>

#include <cmath>

#include "tests/replay/tiles.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Watching : public Tracing {
 protected:
  NpyArray watch(const Capture& capture, Arguments more) {
    more.insert(more.end(), {"-o", device.folder() / "values.npy"});
    json = shaderprobe_json(capture.on("watch", 0, more));
    return read_npy(device.folder() / "values.npy");
  }

  Json json;
};

const std::string kShader = R"(#version 450
layout(location = 0) out vec4 color;
int twice(int n) {
  int result = n * 2;
  return result;
}
int thrice(int n) {
  int result = n * 3;
  return result;
}
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int sum = 0;
  for (int i = 0; i < at.x; i++) {
    sum += twice(i);
  }
  if (at.y == 2) {
    sum = -thrice(at.x);
  }
  color = vec4(sum, at, 1.0 / float(at.x));
})";

TEST_F(Watching, TheLastValueOrThatAfterALine) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kShader), 8, 4);
  const NpyArray last = watch(capture, {"--var", "sum"});
  EXPECT_EQ(json["min"], -21);
  EXPECT_EQ(json["max"], 42);
  EXPECT_EQ(json["components"][0]["min_at"], "[7, 2]"_j);
  // Bins are 63/16 wide. The sixth holds the six 0s of x < 2, the 0 of row 2, and the three 2s.
  EXPECT_EQ(json["components"][0]["histogram"][5], 10);
  const NpyArray in_loop = watch(capture, {"--var", "sum", "--line", "15"});
  EXPECT_EQ(json["covered"], 7 * 4);
  const NpyArray called = watch(capture, {"--var", "twice::result"});
  for (int y = 0; y < 4; ++y) {
    EXPECT_TRUE(std::isnan(in_loop.at(0, y)));
    for (int x = 1; x < 8; ++x) {
      EXPECT_EQ(last.at(x, y), y == 2 ? -3 * x : x * (x - 1));
      EXPECT_EQ(in_loop.at(x, y), x * (x - 1));
      EXPECT_EQ(called.at(x, y), 2 * (x - 1));
    }
  }
  EXPECT_THAT(
      shaderprobe(capture.on("watch", 0, {"--var", "result", "-o", device.folder() / "a.png"})).err,
      HasSubstr("name one of thrice::result, twice::result"));
  watch(capture, {"--var", "sum", "--when", "at.x == 3"});
  EXPECT_EQ(json["covered"], 4);
}

TEST_F(Watching, AVectorInEachFormat) {
  const Capture capture = capture_fragments(device, compile_glsl("a.frag", kShader), 8, 4);
  const NpyArray color = watch(capture, {"--var", "color", "--rect", "0,1,4,3"});
  ASSERT_EQ(color.components, 4);
  EXPECT_EQ(color.at(2, 3, 2), 3);
  EXPECT_EQ(color.at(2, 3, 3), 0.5);
  EXPECT_TRUE(std::isnan(color.at(2, 0, 1)));
  EXPECT_EQ(json["components"][3]["inf"], 3);

  const std::string exr = device.folder() / "color.exr";
  shaderprobe_json(capture.on("watch", 0, {"--var", "color", "--rect", "0,1,4,3", "-o", exr}));
  Imf::RgbaInputFile file(exr.c_str());
  std::array<Imf::Rgba, 32> texels;
  file.setFrameBuffer(texels.data(), 1, 8);
  file.readPixels(0, 3);
  EXPECT_EQ(texels[8 + 3].r, 6);
  EXPECT_TRUE(texels[8 + 4].r.isNan());

  const std::string png = device.folder() / "color.png";
  shaderprobe_json(capture.on("watch", 0, {"--var", "color", "--range", "0,3", "-o", png}));
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_file(&image, png.c_str()));
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<uint8_t, 3>> pixels(size_t{image.width} * image.height);
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  const auto at = [&](size_t x, size_t y) { return pixels.at(y * 64 * image.width + x * 64); };
  EXPECT_THAT(at(1, 3), testing::ElementsAre(0, 85, 255));
  EXPECT_THAT(at(0, 0), testing::ElementsAre(0, 255, 255)) << "an infinity";
}

TEST_F(Watching, CellsThatNeverRanAreNan) {
  const Capture capture = Tiles::capture(device, {18});
  const NpyArray cells = watch(capture, {"--var", "number"});
  EXPECT_EQ(std::ranges::count(cells.values, 18), 6);
  EXPECT_EQ(std::ranges::count_if(cells.values, [](double value) { return std::isnan(value); }),
            250);
  const NpyArray corners = watch(capture, {"--var", "corner.y", "--stage", "vertex"});
  EXPECT_EQ(corners.at(1, 18), 0);
  EXPECT_EQ(corners.at(2, 18), 1);
}

TEST_F(Watching, OfSeveralFragmentsTheVisibleOneIsShown) {
  // Three triangles, at depths 0.5, 0.25 and 0.75.
  gpu::GraphicsDescription description{.vertex = {compile_glsl("a.vert", R"(#version 450
    layout(location = 0) flat out int triangle;
    void main() {
      triangle = gl_VertexIndex / 3;
      vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2);
      gl_Position = vec4(corner * 4.0 - 1.0, float[](0.5, 0.25, 0.75)[triangle], 1.0);
    })")},
                                       .fragment = {compile_glsl("a.frag", R"(#version 450
    layout(location = 0) flat in int triangle;
    layout(location = 0) out vec4 color;
    void main() {
      if (gl_FragCoord.x < 1.0 && triangle > 0) discard;
      color = vec4(triangle);
    })")}};
  const gpu::Pass pass(device, {.colors = {gpu::Image(device, {.width = 4, .height = 4})},
                                .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 4, 4})});
  for (const bool depth_test : {false, true}) {
    description.depth_test = depth_test;
    const gpu::Pipeline pipeline(pass, description);
    const Capture capture(device.capture(
        [&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 9); }); }));
    const NpyArray cells = watch(capture, {"--var", "triangle"});
    for (size_t i = 0; i < 16; ++i) EXPECT_EQ(cells.values[i], i % 4 == 0 ? 0 : depth_test ? 1 : 2);
  }
}

TEST_F(Watching, ThreadsOfOptimisedCodeByTheNamesThatATraceShows) {
  const Capture capture = dispatch({optimise(compile_glsl("a.comp", R"(#version 450
    layout(local_size_x = 4, local_size_y = 2, local_size_z = 2) in;
    layout(binding = 0) buffer B { uint data[]; };
    void main() {
      uint sum = 100 * gl_GlobalInvocationID.z;
      for (uint i = 0; i < gl_GlobalInvocationID.x; i++) sum += data[i];
      data[16 + gl_LocalInvocationIndex] = sum;
    })"),
                                             {"-O", "--strip-debug"})},
                                   {7, 7, 7});
  const Json run = only(capture, {"--thread", "3,0,1"});
  const std::string name = find(steps(run, "value"), "value", 121)["name"];
  const NpyArray cells = watch(capture, {"--var", name, "--layer", "1"});
  for (int x = 1; x < 4; ++x) EXPECT_EQ(cells.at(x, 1), 100 + 7 * x);
  EXPECT_EQ(watch(capture, {"--var", name}).at(2, 0), 14);
  EXPECT_THAT(json["warnings"].dump(), HasSubstr("only layer 0"));
}

}  // namespace
}  // namespace shaderprobe::test
