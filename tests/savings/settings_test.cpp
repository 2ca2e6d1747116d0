// --set

#include <gmock/gmock.h>

#include "tests/support/tracing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

constexpr const char* kTunable = R"(#version 450
struct Light { vec2 place; float range; };
layout(binding = 0) uniform Scene { vec4 tint; Light lights[2]; mat2 turn; } scene;
layout(push_constant) uniform Push { int passes; };
layout(constant_id = 7) const float kGain = 1.0;
layout(constant_id = 8) const bool kFlip = false;
layout(location = 0) out vec4 color;
void main() {
  Light light = scene.lights[int(gl_FragCoord.x) % 2];
  float sum = 0.0;
  for (int i = 0; i < passes; i++) sum += kGain;
  color = scene.tint + vec4(light.range, kFlip ? -sum : sum, scene.turn * vec2(1, 10));
})";

class Set : public Tracing {
 protected:
  /// Two draws, with all uniforms 0 and two passes.
  Capture capture_of(const Words& fragment) {
    const gpu::Pass pass(device, {{gpu::Image(device, {VK_FORMAT_R32G32B32A32_SFLOAT, 4, 4})}});
    const gpu::Pipeline pipeline(
        pass,
        {.vertex = {fullscreen_vertex_shader()},
         .fragment = {fragment},
         .bindings = {gpu::uniform_buffer(gpu::Buffer::holding(device, std::vector<float>(20)))}});
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] {
        pipeline.push(cmd, 2);
        pipeline.draw(cmd, 3);
        pipeline.draw(cmd, 3);
      });
    }));
  }

  /// That of a plain replay, which a trace must agree with.
  Json colour(const Capture& capture, size_t x, const std::vector<std::string>& settings) {
    Arguments given;
    for (const std::string& setting : settings) given.insert(given.end(), {"--set", setting});
    Arguments traced = given;
    traced.insert(traced.end(), {"--pixel", std::to_string(x) + ",0"});
    given.insert(given.end(), {"-o", device.folder() / "a.npy"});
    shaderprobe_json(capture.on("picture", 1, given));
    const NpyArray picture = read_npy(device.folder() / "a.npy");
    Json found = {picture.at(x, 0, 0), picture.at(x, 0, 1), picture.at(x, 0, 2),
                  picture.at(x, 0, 3)};
    EXPECT_EQ(only(capture, traced, 1)["outputs"][0]["value"], found);
    return found;
  }
};

TEST_F(Set, ChangesUniformsPushConstantsAndSpecialisationConstants) {
  const Capture capture = capture_of(compile_glsl("a.frag", kTunable));
  const std::vector<std::string> many = {"lights[1].range=100", "passes = 5", "kGain=0.5f",
                                         "kFlip=true", "Scene.turn=mat2(1, 2, 3, 4)"};
  EXPECT_EQ(colour(capture, 0, many), Json({0, -2.5, 31, 42}));
  EXPECT_EQ(colour(capture, 1, many), Json({100, -2.5, 31, 42}));
  EXPECT_EQ(colour(capture, 0, {"scene.tint=3", "tint.a=-1"}), Json({3, 5, 3, -1}));
}

TEST_F(Set, TakesTheNamesOfAStrippedShaderAsStateShowsThem) {
  const Capture capture =
      capture_of(optimise(compile_glsl("a.frag", kTunable), {"-O", "--strip-debug"}));
  const Json state = shaderprobe_json(capture.on("state", 1));
  const std::string block =
      find(find(state["shaders"], "stage", "fragment")["constants"], "kind", "uniform")["name"];
  EXPECT_EQ(colour(capture, 0, {block + "._m0=[1,2,3,4]"}), Json({1, 4, 3, 4}));
  EXPECT_THAT(shaderprobe({"profile", capture.path, "--set", block + "._m0=1"}).err,
              HasSubstr("needs --event"));
}

TEST_F(Set, AndReplaceGiveTheFramesCostBeforeAndAfter) {
  const Capture capture = capture_of(compile_glsl("a.frag", kTunable));
  const auto cost_with = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"profile", capture.path});
    const Json change = shaderprobe_json(arguments)["change"];
    EXPECT_EQ(change["changed_pixels"], 16);
    return change["after"]["instructions"].get<int64_t>() -
           change["before"]["instructions"].get<int64_t>();
  };
  const int64_t one_more = cost_with({"--set", "passes=3"});
  EXPECT_GT(one_more, 0);
  EXPECT_EQ(one_more % (2 * 16L), 0);
  EXPECT_EQ(cost_with({"--set", "passes=12"}), 10 * one_more);
  std::string edited = kTunable;
  edited.replace(edited.find("i = 0"), 5, "i = 1");
  const std::string file = "fragment=" + device.folder().write("a.frag", edited).string();
  EXPECT_EQ(cost_with({"--replace", file}), -one_more);
  EXPECT_EQ(cost_with({"--replace", file, "--set", "passes=5"}), 2 * one_more);
}

TEST_F(Set, SaysWhatIsWrongWithANameOrAValue) {
  const Capture capture = capture_of(compile_glsl("a.frag", kTunable));
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"tint", "NAME=VALUE"},
           {"tnit=1", "no shader of event"},
           {"lights[2].range=1", "no shader of event"},
           {"tint=1,2", "it has 4 numbers, not 2"},
           {"turn=1", "it has 4 numbers, not 1"},
           {"tint=red", "'red' is not a number"},
           {"passes=1.5", "not a signed integer"},
           {"passes=2147483648", "not a signed integer"},
           {"kFlip=2", "neither true nor false"}}) {
    const test::Run run = shaderprobe(capture.on("profile", 0, {"--set", setting}));
    EXPECT_EQ(run.status, 2) << setting;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace shaderprobe::test
