// `events`, `state` and `info`, and that the layer is clean under the validation layer.

#include <gmock/gmock.h>

#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

Capture capture_scene(CapturingDevice& device) {
  const gpu::Pass pass(
      device,
      {{gpu::Image(device, {.width = 12, .height = 6, .name = "Colour"})},
       gpu::Image(device,
                  {.format = VK_FORMAT_D32_SFLOAT, .width = 12, .height = 6, .name = "Depth"})});
  const gpu::Buffer constants = gpu::Buffer::holding<float>(
      device, {1, 2, 0, 0, 3, 4, 0, 0, 0.25F, 0, 0, 0}, {.name = "Constants"});
  const gpu::Image texture(device, {.width = 2, .height = 3, .name = "Bricks"});
  const Words fragment = compile_glsl("a.frag", R"(#version 450
    layout(binding = 0) uniform Material { mat2 turn; float gloss; } material;
    layout(binding = 1) uniform sampler2D bricks;
    layout(push_constant) uniform Push { ivec2 shift; };
    layout(location = 0) out vec4 color;
    void main() { color = texture(bricks, material.turn * vec2(shift)) * material.gloss; })");
  const gpu::Pipeline pipeline(
      pass, {.vertex = {fullscreen_vertex_shader()},
             .fragment = {fragment},
             .bindings = {gpu::uniform_buffer(constants), gpu::sampled_image(texture)},
             .depth_test = true,
             .depth_compare = VK_COMPARE_OP_LESS_OR_EQUAL,
             .blend = gpu::Blend::kAlpha});
  const gpu::Pipeline compute(device, {{compile_glsl("a.comp", "#version 450\nvoid main() {}")}});
  return Capture(device.capture([&](VkCommandBuffer cmd) {
    const gpu::Marker marker(cmd, "Wall \x1b[2J");
    pass.run(cmd, [&] {
      pipeline.push(cmd, std::array{-3, 8});
      pipeline.draw(cmd, 3, 2);
      pipeline.draw(cmd, 3);
    });
    compute.dispatch(cmd, 2, 3, 4);
  }));
}

TEST(Events, AreListedWithTheirMarkers) {
  CapturingDevice device;
  const Capture capture = capture_scene(device);
  const Json events = shaderprobe_json({"events", capture.path})["events"];
  const Json& draw = find(events, "kind", "draw");
  EXPECT_EQ(draw["instances"], 2);
  EXPECT_EQ(draw["parent"], find(events, "name", "Wall \x1b[2J")["id"]);
  EXPECT_EQ(find(events, "kind", "dispatch")["workgroups"], Json({2, 3, 4}));
  EXPECT_THAT(shaderprobe({"events", capture.path}).out, HasSubstr("Wall \\x1b[2J\n"));
}

TEST(State, ShowsTargetsFixedStateResourcesAndConstants) {
  CapturingDevice device;
  const Capture capture = capture_scene(device);
  const Json state = shaderprobe_json(capture.on("state", 0));
  EXPECT_EQ(state["targets"][0]["name"], "Colour");
  EXPECT_EQ(state["depth_target"]["name"], "Depth");
  EXPECT_EQ(state["viewport"]["width"], 12);
  EXPECT_EQ(state["depth"], Json({{"test", true}, {"write", true}, {"compare", "LessEqual"}}));
  EXPECT_EQ(state["blend"][0]["color"]["source"], "SrcAlpha");
  const Json& fragment = find(state["shaders"], "stage", "fragment");
  EXPECT_EQ(find(fragment["resources"], "name", "bricks")["bound"][0]["name"], "Bricks");
  EXPECT_EQ(find(fragment["constants"], "kind", "uniform")["values"],
            Json::parse(R"({"turn": [[1, 2], [3, 4]], "gloss": 0.25})"));
  EXPECT_EQ(find(fragment["constants"], "kind", "push")["values"]["shift"], Json({-3, 8}));

  const std::string text = shaderprobe(capture.on("state", 0)).out;
  EXPECT_THAT(text, HasSubstr("Colour, 12x6 R8G8B8A8_UNORM"));
  EXPECT_THAT(text, HasSubstr("turn = {{1, 2}, {3, 4}}"));
  EXPECT_THAT(shaderprobe(capture.on("state", 2)).out, HasSubstr("compute shader"));
}

TEST(State, AReadonlyBufferIsNotWritable) {
  CapturingDevice device;
  const gpu::Binding buffer = gpu::storage_buffer(gpu::Buffer(device, {.size = 4}));
  const Capture capture = capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
    layout(binding = 0) readonly buffer A { int n; } from;
    layout(binding = 1) buffer B { int n; } to;
    void main() { to.n = from.n; })")},
                                                    {buffer, buffer}});
  const Json resources = shaderprobe_json(capture.on("state", 0))["shaders"][0]["resources"];
  EXPECT_EQ(find(resources, "binding", 0)["writable"], false);
  EXPECT_EQ(find(resources, "binding", 1)["writable"], true);
}

TEST(Info, ListsTheDeviceWhichCanThenBePicked) {
  CapturingDevice device;
  const Json info = shaderprobe_json({"info"});
  const Json& listed = find(info["devices"], "name", device.properties().deviceName);
  EXPECT_EQ(listed["subgroup_clock"], true);
  EXPECT_EQ(info["layer"]["loads"], true);
  EXPECT_THAT(info["renderdoc"]["version"].get<std::string>(), testing::StartsWith("1."));
  const Capture capture = capture_scene(device);
  for (const std::string& choice : {listed["index"].dump(), listed["name"].get<std::string>()}) {
    EXPECT_EQ(capture.profile({"--device", choice, "--clock", "none"})["device"], listed["name"]);
  }
}

TEST(Info, ExplainsWhatIsMissing) {
  const test::Run run =
      shaderprobe({"info"}, {{"VK_DRIVER_FILES", "/none.json"}, {"SHADERPROBE_PYTHON", "/none"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("no Vulkan 1.1 driver"));
  EXPECT_THAT(run.out, HasSubstr("install python3-renderdoc"));
}

/// The names of the validation layer's messages, with it beneath our layer.
std::set<std::string> validation_messages(Arguments arguments) {
  arguments.emplace_back("--verbose");
  const test::Run run = shaderprobe(
      arguments,
      {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}, {"VK_LOADER_DEBUG", "layer"}});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("Inserted device layer \"VK_LAYER_KHRONOS_validation\""));
  std::set<std::string> names;
  for (size_t at = 0; (at = run.err.find("Validation ", at)) != std::string::npos; ++at) {
    const size_t start = run.err.find("[ ", at);
    names.insert(run.err.substr(start, run.err.find(" ]", start) - start));
  }
  return names;
}

TEST(Validation, ProbesAddNoMessageToRenderDocsOwn) {
  CapturingDevice device;
  const Capture scene = capture_scene(device);
  const Capture no_free_set =
      Tiles::capture(device, {0}, device.properties().limits.maxBoundDescriptorSets);

  const std::set<std::string> own = validation_messages(scene.on("state", 1));
  const std::string output = device.folder() / "a.npy";
  for (const Arguments& arguments : std::vector<Arguments>{
           scene.on("trace", 1, {"--pixel", "1,1", "--stage", "vertex", "--stage", "fragment"}),
           scene.on("trace", 2, {"--thread", "1,1,1"}),
           scene.on("profile", 0),
           no_free_set.on("profile", 0),
           {"profile", scene.path},
           {"heatmap", scene.path, "-o", output}}) {
    EXPECT_THAT(validation_messages(arguments), testing::IsSubsetOf(own)) << arguments[0];
  }
}

}  // namespace
}  // namespace shaderprobe::test
