#include <cstring>

#include "replay/os/files.h"
#include "tests/instrument/modules.h"
#include "tests/replay/tiles.h"
#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

const std::string kFix = R"(#version 450
layout(location = 0) flat in int number;
layout(location = 0) out vec4 color;
void main() {
  int sum = 0;
  for (int i = 0; i < 3; i++) sum += number;
  color = vec4(sum, 0, 0, 1);
})";

class Replace : public Tracing {
 protected:
  std::string fragment(const std::string& name, const std::string& text) const {
    return "fragment=" + device.folder().write(name, text).string();
  }

  Capture capture = Tiles::capture(device, {35, 17});  // 4x3 and 2x2.
};

TEST_F(Replace, EveryAnalysisRunsTheNewShaderAndTheCaptureStaysAsItWas) {
  const std::string before = os::read_file(capture.path);
  const std::string fix = fragment("fix.frag", kFix);
  const Json run = only(capture, {"--pixel", "1,1", "--replace", fix}, 1);
  EXPECT_EQ(values(run, "sum"), "[0, 17, 34, 51]"_j);
  const Json profile = capture.profile({"--replace", fix}, 1);
  EXPECT_EQ(profile["replaced"], Json({fix}));
  EXPECT_EQ(find(profile["regions"], "kind", "loop")["iterations"], 3 * 4);
  EXPECT_GT(profile["change"]["after"]["instructions"],
            profile["change"]["before"]["instructions"]);
  EXPECT_GT(heatmap(capture.path, {"--metric", "instructions", "--replace", fix}).cells.at(3, 2),
            heatmap(capture.path, {"--metric", "instructions"}).cells.at(3, 2));
  EXPECT_EQ(
      shaderprobe_json(capture.on(
          "watch", 0, {"--var", "sum", "--replace", fix, "-o", device.folder() / "a.png"}))["max"],
      105);
  EXPECT_EQ(shaderprobe_json({"printf", capture.path, "--at", "fix.frag:7", "--var", "sum",
                              "--replace", fix})["messages"]
                .size(),
            16);

  // Both draws use the shader.
  const std::string picture = device.folder() / "picture.npy";
  const Json drawn = shaderprobe_json(capture.on("picture", 1, {"--replace", fix, "-o", picture}));
  EXPECT_EQ(drawn["change"]["changed_pixels"], 12);
  EXPECT_EQ(read_npy(picture).at(1, 1), 51);
  EXPECT_EQ(read_npy(picture).at(3, 2), 105);
  EXPECT_EQ(os::read_file(capture.path), before);
}

TEST_F(Replace, ThePictureComparesTheTargetThatItShows) {
  const auto shader = [](const std::string& second) {
    return "#version 450\nlayout(location = 0) out vec4 a;\nlayout(location = 1) out vec4 b;\n"
           "void main() { a = vec4(1); b = vec4(" +
           second + "); }";
  };
  const gpu::Pass pass(
      device, {.colors = {gpu::Image(device, {.width = 3}), gpu::Image(device, {.width = 3})}});
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .fragment = {compile_glsl("a.frag", shader("0"))}});
  const Capture two(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  for (const int target : {0, 1}) {
    const Json drawn = shaderprobe_json(
        two.on("picture", 0,
               {"--target", std::to_string(target), "--replace", fragment("b.frag", shader("1")),
                "-o", device.folder() / "a.npy"}));
    EXPECT_EQ(drawn["change"]["changed_pixels"], 3 * target);
  }
}

TEST_F(Replace, TheUneditedDecompiledTextShowsNoChange) {
  // Zink gives its variables names that GLSL reserves.
  std::string bytes = bytes_of(optimise(compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 xx_FragColor;
void main() {
  float sum = gl_FragCoord.x;
  for (int i = 0; i < int(gl_FragCoord.y); i++) sum = sin(sum) * 2.0 + float(i);
  xx_FragColor = vec4(sum);
})",
                                                     {})));
  bytes.replace(bytes.find("xx_"), 2, "gl");
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  const Capture optimised = capture_fragments(device, words);
  const Json shown = optimised.trace({"--pixel", "0,0"})["shaders"][0]["files"][0]["text"];
  const Json change = optimised.profile({"--replace", fragment("same.frag", shown)})["change"];
  EXPECT_EQ(change["after"]["instructions"], change["before"]["instructions"]);
  EXPECT_EQ(change["changed_pixels"], 0);
}

TEST_F(Replace, SpirvIncludesAndWindowsText) {
  const auto red = [&](const std::string& replacement) {
    return output(only(capture, {"--pixel", "0,0", "--replace", replacement}), "color")[0];
  };
  EXPECT_EQ(red(fragment("fix.spv", bytes_of(compile_glsl("a.frag", kFix, {})))), 105);
  device.folder().write("parts/nine.glsl", "float nine() { return 9.0; }");
  EXPECT_EQ(
      red(fragment(
          "my fix.frag",
          "\xEF\xBB\xBF#version 450\r\n#extension GL_GOOGLE_include_directive : require\r\n"
          "#include \"parts/nine.glsl\"\r\n// größer\r\nlayout(location = 0) out vec4 color;\r\n"
          "void main() { color = vec4(nine()); }")),
      9);
}

TEST_F(Replace, WhatCannotRunIsRefusedWithItsLineOrItsReason) {
  const auto expect = [&](const std::string& replacement, const std::vector<std::string>& words) {
    const test::Run run = shaderprobe(capture.on("profile", 0, {"--replace", replacement}));
    EXPECT_EQ(run.status, 2);
    for (const std::string& part : words) EXPECT_THAT(run.err, HasSubstr(part));
  };
  const std::string start = "#version 450\nlayout(location = 0) out vec4 color;\n";
  expect(fragment("a.frag", start + "void main() {\n  color = one;\n  color = vec4(two);\n}"),
         {"a.frag:4: error: 'one' : undeclared identifier", "a.frag:5: error: 'two'"});
  expect(fragment("a.frag", start), {"Missing entry point"});
  expect(fragment("a.frag", start + "layout(binding = 3) uniform sampler2D map;\nvoid main() { "
                                    "color = texture(map, vec2(0)); }"),
         {"it uses a 2D combined sampler at set 0, binding 3, which the captured shader does not"});
  expect(fragment("a.frag",
                  start + "layout(location = 2) in vec4 more;\nvoid main() { color = more; }"),
         {"an input at location 2"});
  expect(fragment("a.spv", bytes_of(fullscreen_vertex_shader())),
         {"lacks the captured module's fragment entry point main"});
  expect("geometry=" + device.folder().write("a.geom", start).string(), {"has no geometry shader"});
  expect("fragment=/none.frag", {"No such file"});
  expect("fix.frag", {"STAGE=FILE"});
}

}  // namespace
}  // namespace shaderprobe::test
