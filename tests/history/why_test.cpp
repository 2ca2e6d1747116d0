#include "tests/history/painting.h"

namespace shaderprobe::test {
namespace {

using Why = Painting;

constexpr VkImageSubresourceLayers kColour = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

TEST_F(Why, GoesThroughAPassAComputePassAFlippedBlitAndAResolve) {
  const gpu::Image samples = image("Samples", VK_SAMPLE_COUNT_4_BIT), resolved = image("Resolved"),
                   flipped = image("Flipped"), shifted = image("Shifted"), glow = image("Glow"),
                   screen = image("Screen");
  const gpu::Pass scene(device, {{samples}}), glowing(device, {{glow}}), last(device, {{screen}});
  const gpu::Pipeline solid(scene, painter()), faint(glowing, painter());
  const gpu::Pipeline shift(
      device, gpu::ComputeDescription{{compile_glsl("shift.comp", R"(#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform readonly image2D from;
layout(binding = 1, rgba32f) uniform writeonly image2D to;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  imageStore(to, at.yx, 2.0 * imageLoad(from, (at + ivec2(1, 0)) % 8));
})")},
                                      {gpu::storage_image(flipped), gpu::storage_image(shifted)}});
  const gpu::Pipeline compose =
      screen_pass(last, R"(layout(binding = 0) uniform sampler2D layers[2];
void main() {
  vec2 at = gl_FragCoord.xy / 8.0;
  result = texture(layers[0], at) + texture(layers[1], at);
})",
                  {gpu::sampled_images({glow, shifted})});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    scene.run(cmd, [&] {
      paint(cmd, solid, {{1, 1, 1, 1}});
      paint(cmd, solid, {{0.25, 0.5, 0.125, 1}, {3, 6, 4, 7}});
    });
    const VkImageResolve whole{kColour, {}, kColour, {}, {8, 8, 1}};
    vkCmdResolveImage(cmd, samples.handle(), VK_IMAGE_LAYOUT_GENERAL, resolved.handle(),
                      VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
    gpu::barrier(cmd);
    const VkImageBlit flip{kColour, {{0, 8, 0}, {8, 0, 1}}, kColour, {{0, 0, 0}, {8, 8, 1}}};
    vkCmdBlitImage(cmd, resolved.handle(), VK_IMAGE_LAYOUT_GENERAL, flipped.handle(),
                   VK_IMAGE_LAYOUT_GENERAL, 1, &flip, VK_FILTER_NEAREST);
    gpu::barrier(cmd);
    shift.dispatch(cmd, 1);
    glowing.run(cmd, [&] { paint(cmd, faint, {{0.0625, 0.0625, 0.0625, 0}}); });
    last.run(cmd, [&] { compose.draw(cmd, 3); });
  }));
  // Pixel 1,2 is thread 2,1's, which reads 3,1. That is row 6 before the flip.
  const Json why = ask("why", capture, {"--pixel", "1,2"});
  const Json& chain = why["chain"];
  EXPECT_EQ(why["value"], Json({0.5625, 1.0625, 0.3125, 2}));
  EXPECT_EQ(column(chain, "kind"), R"(["draw", "dispatch", "copy", "resolve", "draw"])"_j);
  EXPECT_EQ(column(chain, "pixel"), "[[1, 2], [1, 2], [3, 1], [3, 6], [3, 6]]"_j);
  EXPECT_EQ(chain.back()["event"], capture.events[1]);
  EXPECT_EQ(chain.back()["sources"][0]["value"], Json({0.25, 0.5, 0.125, 1}));
  const Json& other = find(chain[0]["sources"], "resource", "Glow");
  EXPECT_EQ(other["written_by"], capture.events[3]);
  EXPECT_THAT(other["command"].get<std::string>(), testing::HasSubstr("--pixel 1,2"));

  const Json reads = steps(only(capture, {"--pixel", "1,2"}, 4), "read");
  EXPECT_EQ(column(column(reads, "touches"), "resource"), Json({"Glow", "Shifted"}));
  EXPECT_EQ(reads.at(1)["touches"]["pixel"], Json({1, 2}));

  const std::string file = device.folder() / "a.npy";
  ask("picture", capture, {"-o", file});
  EXPECT_EQ(read_npy(file).at(1, 2, 1), 1.0625);
  for (const uint32_t event : {chain[2]["event"].get<uint32_t>(), capture.events[2]}) {
    const bool is_blit = event != capture.events[2];
    EXPECT_EQ(ask("picture", capture, {"--event", std::to_string(event), "-o", file})["target"],
              is_blit ? "Flipped" : "Shifted");
    EXPECT_EQ(is_blit ? read_npy(file).at(3, 1, 1) : read_npy(file).at(1, 2, 1), is_blit ? 0.5 : 1);
  }
}

TEST_F(Why, FollowsABufferToTheThreadThatWroteIt) {
  const gpu::Buffer colours(device, {.size = 16 + 64 * 32, .name = "Colours"});
  const std::string block = "struct Item { float unused; vec4 colour; };\nlayout(binding = 0) ";
  const gpu::Pipeline fill(
      device, gpu::ComputeDescription{
                  {compile_glsl("fill.comp",
                                "#version 450\n" + block + R"(buffer B { int count; Item items[]; };
layout(local_size_x = 64) in;
layout(push_constant) uniform P { vec4 tint; };
void main() { items[63u - gl_GlobalInvocationID.x].colour = tint; })")},
                  {gpu::storage_buffer(colours)}});
  const gpu::Pass pass(device, {{image("Screen")}});
  const gpu::Pipeline show =
      screen_pass(pass, block + R"(readonly buffer B { int count; Item items[]; };
void main() { result = items[int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x)].colour; })",
                  {gpu::storage_buffer(colours)});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    fill.push(cmd, std::array{0.5F, 0.25F, 1.0F, 1.0F});
    fill.dispatch(cmd, 1);
    pass.run(cmd, [&] { show.draw(cmd, 3); });
  }));
  const Json chain = ask("why", capture, {"--pixel", "1,2"})["chain"];
  ASSERT_EQ(column(chain, "event"), Json({capture.events[1], capture.events[0]}));
  EXPECT_EQ(chain[0]["sources"][0]["offset"], 16 + 17 * 32 + 16);
  EXPECT_THAT(chain[1]["select"].get<std::string>(), testing::HasSubstr("--thread 46"));
  EXPECT_EQ(chain[1]["sources"][0]["name"], "tint");

  const std::string file = device.folder() / "a.npy";
  ask("picture", capture, {"--resource", "Colours", "--columns", "4", "-o", file});
  EXPECT_EQ(read_npy(file).at(1, 2), 0.25);
}

TEST_F(Why, FollowsANanToItsOriginPastBrighterLayersAndAClamp) {
  const gpu::Image scene = image("Scene");
  const gpu::Pass first(device, {{scene}}), last(device, {{image("Screen")}});
  const gpu::Pipeline faulty = screen_pass(
      first,
      "void main() {\nfloat light = gl_FragCoord.x - 4.0;\nresult = vec4(pow(light, 1.3));\n}", {});
  const gpu::Pipeline flare(first, painter({.blend = gpu::Blend::kAdd}));
  const gpu::Pipeline tone = screen_pass(last, R"(layout(binding = 0) uniform sampler2D scene;
void main() { result = 0.5 + max(vec4(0.0), texelFetch(scene, ivec2(gl_FragCoord.xy), 0)); })",
                                         {gpu::sampled_image(scene)});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    first.run(cmd, [&] {
      faulty.draw(cmd, 3);
      paint(cmd, flare, {{90, 90, 90, 1}});
    });
    last.run(cmd, [&] { tone.draw(cmd, 3); });
  }));
  const Json cause = ask("why", capture, {"--pixel", "1,2"})["chain"].back();
  EXPECT_EQ(cause["event"], capture.events[0]);
  EXPECT_EQ(
      cause["nan"],
      Json({{"operation", "pow"}, {"operands", {-2.5, 1.3}}, {"file", "pass.frag"}, {"line", 5}}));
  EXPECT_EQ(ask("why", capture, {"--pixel", "5,2"})["chain"].back()["event"], capture.events[1]);
}

TEST_F(Why, AnInputLeadsToItsVerticesAndOnToTheirAttributes) {
  const gpu::Pass pass(device, {{image("Screen")}});
  const gpu::Pipeline pipeline(
      pass, {.vertex = {compile_glsl("a.vert", R"(#version 450
layout(location = 0) in vec2 place;
layout(location = 1) in vec3 paint;
layout(location = 0) out vec3 shade;
void main() {
  shade = 0.5 * paint;
  gl_Position = vec4(place, 0.5, 1.0);
})")},
             .fragment = {compile_glsl("a.frag", R"(#version 450
layout(location = 0) in vec3 colour;
layout(location = 0) out vec4 result;
void main() { result = vec4(colour, 1.0); })")},
             .attributes = {{VK_FORMAT_R32G32_SFLOAT}, {VK_FORMAT_R32G32B32_SFLOAT, 8}},
             .vertex_stride = 20});
  const gpu::Buffer vertices = gpu::Buffer::holding(
      device, std::vector<float>{-1, -1, 1, 0, 0, 1, -1, 0, 1, 0, -1, 1, 0, 0, 1, 1, 1, 2, 4, 6});
  const gpu::Buffer indices = gpu::Buffer::holding(device, std::vector<uint16_t>{0, 1, 2, 3, 2, 1});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      pipeline.bind(cmd);
      vertices.bind_vertices(cmd);
      indices.bind_indices(cmd, VK_INDEX_TYPE_UINT16);
      vkCmdDrawIndexed(cmd, 6, 1, 0, 0, 0);
    });
  }));
  const Json input = ask("why", capture, {"--pixel", "6,6"})["chain"].back()["sources"].at(0);
  EXPECT_EQ(column(input["vertices"], "vertex"), Json({3, 2, 1}));
  EXPECT_THAT(input["command"].get<std::string>(),
              testing::EndsWith("--vertex 3 --instance 0 --var shade"));
  const Json sources = shaderprobe_json(
      capture.on("why", 0, {"--vertex", "3", "--var", "shade"}))["chain"][0]["sources"];
  EXPECT_EQ(column(sources, "name"), Json({"paint"}));
  EXPECT_EQ(sources[0]["value"], Json({2, 4, 6}));
}

/// A pass whose second subpass reads the first one's target as an input attachment, and draws to
/// `last`.
struct Subpasses {
  Subpasses(gpu::Device& device, const gpu::Image& first, const gpu::Image& last) {
    constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;
    const VkAttachmentDescription target{0,
                                         first.description().format,
                                         VK_SAMPLE_COUNT_1_BIT,
                                         VK_ATTACHMENT_LOAD_OP_LOAD,
                                         VK_ATTACHMENT_STORE_OP_STORE,
                                         VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                         VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                         kLayout,
                                         kLayout};
    const std::array targets = {target, target};
    const std::array<VkAttachmentReference, 2> uses = {{{0, kLayout}, {1, kLayout}}};
    const std::array<VkSubpassDescription, 2> subpasses = {
        {{.colorAttachmentCount = 1, .pColorAttachments = uses.data()},
         {.inputAttachmentCount = 1,
          .pInputAttachments = uses.data(),
          .colorAttachmentCount = 1,
          .pColorAttachments = &uses[1]}}};
    const VkSubpassDependency order{0,
                                    1,
                                    VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                    VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                    VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                    VK_ACCESS_INPUT_ATTACHMENT_READ_BIT,
                                    VK_DEPENDENCY_BY_REGION_BIT};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      2,
                                      targets.data(),
                                      2,
                                      subpasses.data(),
                                      1,
                                      &order};
    pass = device.make(vkCreateRenderPass, vkDestroyRenderPass, info);
    const std::array views = {first.view(), last.view()};
    const VkFramebufferCreateInfo both{
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 2, views.data(), 8, 8, 1};
    framebuffer = device.make(vkCreateFramebuffer, vkDestroyFramebuffer, both);
  }

  VkRenderPass pass = VK_NULL_HANDLE;
  VkFramebuffer framebuffer = VK_NULL_HANDLE;
};

TEST_F(Why, GoesThroughAnInputAttachment) {
  const gpu::Image albedo = image("Albedo"), screen = image("Screen");
  const gpu::Pass shape(device, {{screen}});
  const Subpasses both(device, albedo, screen);
  const gpu::Pipeline solid(shape, painter({.pass = both.pass}));
  const gpu::Pipeline light(shape,
                            {.vertex = {fullscreen_vertex_shader()},
                             .fragment = {compile_glsl("light.frag", R"(#version 450
layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;
layout(location = 0) out vec4 result;
void main() { result = 3.0 * subpassLoad(albedo); })")},
                             .bindings = {{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {}, {albedo}}},
                             .pass = both.pass,
                             .subpass = 1});
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    const VkRect2D area = {{}, {8, 8}};
    const VkViewport port = {0, 0, 8, 8, 0, 1};
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, both.pass,
                                      both.framebuffer, area};
    vkCmdBeginRenderPass(cmd, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(cmd, 0, 1, &port);
    vkCmdSetScissor(cmd, 0, 1, &area);
    paint(cmd, solid, {{1, 2, 3, 1}, {1, 2, 2, 3}});
    paint(cmd, solid, {{9, 9, 9, 1}, {2, 1, 3, 2}});
    vkCmdNextSubpass(cmd, VK_SUBPASS_CONTENTS_INLINE);
    light.draw(cmd, 3);
    vkCmdEndRenderPass(cmd);
  }));
  const Json why = ask("why", capture, {"--pixel", "1,2"});
  EXPECT_EQ(why["value"], Json({3, 6, 9, 3}));
  EXPECT_EQ(column(why["chain"], "event"), Json({capture.events[2], capture.events[0]}));
}

}  // namespace
}  // namespace shaderprobe::test
