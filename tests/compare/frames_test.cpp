#include "replay/compare/frame_diff.h"
#include "replay/os/files.h"
#include "tests/compare/scenes.h"

namespace shaderprobe::test {
namespace {

using Diff = Scenes;
using testing::HasSubstr;

TEST_F(Diff, ACaptureIsTheSameAsItselfAndAsALaterOneOfAnUnchangedProgram) {
  const Capture first = draw({});
  EXPECT_EQ(diff(first, first, 0)["same"], true);
  const Json later = diff(first, draw({.time = 2}), 0);
  EXPECT_EQ(Json({later["same"], later["causes"], later["effects"]}), "[true, [], []]"_j);
}

TEST_F(Diff, NamesTheConstantAndItsRegionAndNotTheClockOrThePassAfterIt) {
  const Capture old = draw({}), now = draw(recoloured());
  const std::string page = device.folder() / "a.html";
  const Json found = diff(old, now, 1, {"-o", page});
  ASSERT_EQ(column(found["causes"], "event_b"), Json({now.events[1]}));
  EXPECT_EQ(changes(found["causes"][0]),
            R"([["constant", "colour", [0.5, 0.25, 0, 1], [0, 0.5, 0, 1]]])"_j);
  EXPECT_EQ(Json({found["causes"][0]["pixels"], found["causes"][0]["bounds"]}),
            "[6, [1, 2, 2, 3]]"_j);
  EXPECT_EQ(column(found["effects"], "event_b"), Json({now.events[2]}));
  EXPECT_EQ(found["picture"]["noticeable"], 6);
  EXPECT_THAT(os::read_file(page), HasSubstr("colour: {0.5, 0.25, 0, 1} -&gt; {0, 0.5, 0, 1}"));

  const Json ignored = diff(old, now, 0, {"--ignore", "col*"});
  EXPECT_EQ(Json({ignored["causes"], ignored["effects"], ignored["ignored"].size()}),
            "[[], [], 1]"_j);
}

TEST_F(Diff, AToleranceOrAHiddenDrawLeavesNoCause) {
  Scene slight, hidden;
  slight.paints[1].colour[0] += 1.0 / 256;
  const Capture old = draw({}), now = draw(slight);
  EXPECT_EQ(diff(old, now, 1)["picture"]["noticeable"], 0);
  EXPECT_EQ(diff(old, now, 0, {"--tolerance", "1"})["causes"].size(), 0);

  hidden.paints[1].depth = 0.75;
  const Capture behind = draw(hidden);
  hidden.paints[1].colour[1] = 1;

  EXPECT_EQ(diff(behind, draw(hidden), 0)["same"], true);
}

TEST_F(Diff, ADrawThatMovesIsTheCauseAndTheOneThatItUncoversAnEffect) {
  const Scene before{.veil = Paint{{0, 0, 1, 0}, {0, 0, 8, 8}, 0.375}};
  Scene after = before;
  after.paints[1].box = {5, 2, 7, 5};
  const Capture now = draw(after);
  const Json found = diff(draw(before), now, 1);
  ASSERT_EQ(column(found["causes"], "event_b"), Json({now.events[1]}));
  EXPECT_EQ(changes(found["causes"][0]), R"([["constant", "box", [1, 2, 3, 5], [5, 2, 7, 5]]])"_j);
  EXPECT_EQ(found["causes"][0]["pixels"], 12);
  EXPECT_EQ(column(found["effects"], "event_b"), Json({now.events[2], now.events[3]}));
}

TEST_F(Diff, AddedAndRemovedDrawsAreCausesAndTheLargerComesFirst) {
  Scene fuller{.veil = Paint{{0, 0, 1, 0}, {4, 0, 8, 2}, 0.125}};
  fuller.paints.insert(fuller.paints.begin(), {{1, 1, 1, 1}, {7, 7, 8, 8}, 0.125});
  const Capture old = draw({}), now = draw(fuller);
  const Json found = diff(old, now, 1, {"-o", device.folder() / "a.png"});
  EXPECT_EQ(column(found["causes"], "pixels"), Json({8, 1}));
  EXPECT_EQ(column(found["causes"], "event_a"), Json({nullptr, nullptr}));
  EXPECT_EQ(column(found["causes"], "event_b"), Json({now.events[3], now.events[0]}));
  EXPECT_EQ(column(diff(now, old, 1)["causes"], "event_a"), Json({now.events[3], now.events[0]}));
  EXPECT_TRUE(os::read_file(device.folder() / "a.png").starts_with("\x89PNG"));
}

TEST_F(Diff, AnEventThatReadsACauseMayBeOneItself) {
  Scene scene = recoloured();
  std::tie(scene.gain, scene.lift, scene.offset) = std::tuple(4, 0.5, 0.25);
  const Json found = diff(draw({}), draw(scene), 1);
  ASSERT_EQ(column(found["causes"], "pixels"), Json({64, 6}));
  const Json& own = found["causes"][0]["changes"];
  EXPECT_EQ(own.size(), 3) << own;
  EXPECT_EQ(find(own, "name", "gain")["b"], 4);
  EXPECT_EQ(find(own, "kind", "texture")["b"][0], 0.5);
  EXPECT_EQ(find(own, "name", "offsets[1]")["b"], 0.25);
}

TEST_F(Diff, AnEditedShaderHasItsPatchAndACostAloneIsACause) {
  const Capture old = draw({});
  const std::string page = device.folder() / "a.html";
  const Json edited =
      diff(old, draw({.last_line = "result = colour; // <script>"}), 1, {"-o", page})["causes"];
  ASSERT_EQ(edited.size(), 1);
  EXPECT_THAT(edited[0]["changes"][0]["patch"].get<std::string>(),
              HasSubstr("\n-  result = colour * gain + lift;\n+  result = colour; // <script>\n"));
  EXPECT_THAT(os::read_file(page), testing::Not(HasSubstr("<script>")));

  const Json slower = diff(old, draw({.passes = 50}), 1);
  ASSERT_EQ(slower["causes"].size(), 1);
  EXPECT_EQ(changes(slower["causes"][0]), R"([["constant", "passes", 1, 50]])"_j);
  EXPECT_EQ(Json({slower["picture"]["pixels"], slower["effects"].size()}), Json({0, 0}));
}

TEST_F(Diff, FindsABlendAndAClearValueThatNoShaderSees) {
  Scene before{.veil = Paint{{0, 0, 1, 0.5}, {0, 0, 2, 1}, 0.125}};
  before.paints[0].box = {0, 0, 8, 7};
  Scene after = before;
  std::tie(after.veil_blend, after.clear) = std::pair(gpu::Blend::kNone, 0.5);
  const Capture now = draw(after);
  const Json found = diff(draw(before), now, 1);
  ASSERT_EQ(column(found["causes"], "pixels"), Json({8, 2})) << found["causes"];
  EXPECT_EQ(changes(found["causes"][0]),
            R"([["state", "clear value", [0, 0, 0, 1], [0.5, 0, 0, 1]]])"_j);
  EXPECT_EQ(changes(found["causes"][1]), R"([["state", "blend[0].enabled", true, false]])"_j);
  EXPECT_EQ(column(found["effects"], "event_b"), Json({now.events[3]}));
}

TEST_F(Diff, ADispatchIsTheCauseOfWhatReadsItsBuffer) {
  const auto frame = [&](float scale) {
    const gpu::Buffer values(device, {.size = 32});
    const gpu::Pipeline fill(device,
                             gpu::ComputeDescription{{compile_glsl("fill.comp", R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { float values[]; };
layout(push_constant) uniform P { float scale; };
void main() { values[gl_LocalInvocationIndex] = gl_LocalInvocationIndex == 5u ? scale : 1.0; })")},
                                                     {gpu::storage_buffer(values)}});
    const gpu::Pass pass(device, {{image("Screen")}});
    const gpu::Pipeline show =
        screen_pass(pass,
                    "layout(binding = 0) readonly buffer B { float values[]; };\nvoid main() { "
                    "result = vec4(values[int(gl_FragCoord.x)]); }",
                    {gpu::storage_buffer(values)});
    return Capture(device.capture([&](VkCommandBuffer cmd) {
      fill.push(cmd, scale);
      fill.dispatch(cmd, 1);
      pass.run(cmd, [&] { show.draw(cmd, 3); });
    }));
  };
  const Capture old = frame(0.25), now = frame(0.5);
  const Json found = diff(old, now, 1);
  ASSERT_EQ(column(found["causes"], "bounds"), "[[5, 0, 1, 8]]"_j);
  EXPECT_EQ(changes(found["causes"][0]), R"([["constant", "scale", 0.25, 0.5]])"_j);
  EXPECT_EQ(column(found["effects"], "event_b"), Json({now.events[1]}));
  EXPECT_EQ(changes(diff(old, now, 1, {"--pixel", "5,3"})["chain"].back()),
            changes(found["causes"][0]));
}

TEST_F(Diff, TwoThousandDrawsTakeNoMoreReplaysThanTwenty) {
  const auto replays = [&](size_t draws) {
    Scene scene{.paints = {}};
    for (size_t i = 0; i < draws; ++i) {
      const auto x = static_cast<float>(i % 8), depth = 0.9F - static_cast<float>(i) / 4096;
      scene.paints.push_back({{depth, 0, 0, 1}, {x, 0, x + 1, 8}, depth});
    }
    Session old(draw(scene).path);
    scene.paints[draws - 5].colour[1] = 1;
    const Capture changed = draw(scene);
    Session now(changed.path);
    const FrameDiff found = run(old, now, DiffRequest{});
    EXPECT_EQ(found.causes.size(), 1);
    EXPECT_EQ(found.causes.at(0).events[1], changed.events[draws - 5]);
    return old.statistics().replays + now.statistics().replays;
  };
  EXPECT_EQ(replays(2000), replays(20));
}

TEST_F(Diff, BatchDoesNotBlameAnUncoveredSkyForAWordThatItNeverReads) {
  const TempFolder work;
  const auto causes = [&](float left, const std::vector<float>& words, Arguments more) {
    const gpu::Pass pass(device, {.colors = {image("Lit")},
                                  .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT, 8, 8})});
    const gpu::Pipeline solid(pass, painter({.depth_test = true}));
    const gpu::Pipeline sky(pass,
                            {.vertex = {fullscreen_vertex_shader()},
                             .fragment = {compile_glsl("sky.frag", R"(#version 450
layout(binding = 0) readonly buffer B { float words[]; };
layout(location = 0) out vec4 result;
void main() { result = vec4(words[0]); })")},
                             .bindings = {gpu::storage_buffer(gpu::Buffer::holding(device, words))},
                             .depth_test = true,
                             .depth_write = false});
    const Capture capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] {
        paint(cmd, solid, {{1, 0, 0, 1}, {left, 2, left + 2, 5}, 0.25});
        sky.draw(cmd, 3);
      });
    }));
    work.write("in/a.rdc", os::read_file(capture.path));
    more.insert(more.begin(), {"batch", work / "in", "--no-timing", "-o"});
    shaderprobe(more);
    const Json results = Json::parse(os::read_file(more[4] + "/results.json"));
    return column(results["captures"][0].value("causes", Json::array()), "shader");
  };
  causes(1, {0.5, 1}, {work / "base"});
  const Arguments gated = {work / "out", "--baseline", work / "base", "--gate", "pictures"};
  EXPECT_EQ(causes(5, {0.5, 2}, gated), Json({"paint.frag"}));
  EXPECT_THAT(causes(5, {0.75, 1}, gated), testing::UnorderedElementsAre("paint.frag", "sky.frag"));
}

TEST_F(Diff, BatchLeadsWithTheCauseAndAnOlderBaselineStillServes) {
  const TempFolder work;
  const Capture now = draw(recoloured());
  const auto batch = [&](const Capture& capture, Arguments more) {
    work.write("in/a.rdc", os::read_file(capture.path));
    more.insert(more.begin(), {"batch", work / "in", "--no-timing"});
    return shaderprobe(more);
  };
  ASSERT_EQ(batch(draw({}), {"-o", work / "base"}).status, 0);
  const Arguments gated = {"-o", work / "out", "--baseline", work / "base", "--gate", "pictures"};
  const test::Run run = batch(now, gated);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out,
              testing::StartsWith(fmt::format("a.rdc: cause: event {}, a draw with paint.frag: "
                                              "colour: {{0.5, 0.25, 0, 1}} -> {{0, 0.5, 0, 1}}",
                                              now.events[1])));
  const auto record = [&] {
    return Json::parse(os::read_file(work / "out/results.json"))["captures"][0];
  };
  EXPECT_EQ(column(record()["regressions"], "event"), Json({now.events[1], now.events[1]}));
  EXPECT_THAT(os::read_file(work / "out/index.html"), HasSubstr("Lit &lt;b&gt;"));

  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(work / "base/captures")) {
    if (file.native().ends_with("-fingerprint.json")) std::filesystem::remove(file);
  }
  EXPECT_EQ(batch(now, gated).status, 1);
  EXPECT_EQ(Json({record()["causes"].size(), record()["regressions"].size()}), Json({0, 2}));
}

TEST(ColourDistance, IsThatOfCielab) {
  const auto flat = [](std::array<float, 4> colour) {
    return Image{.width = 1, .height = 1, .texels = {colour}};
  };
  const Image black = flat({0, 0, 0, 1});
  EXPECT_NEAR(colour_distance(black, flat({1, 1, 1, 1}), 0, 0), 100, 0.01);
  // The red of sRGB is L* 53.24, a* 80.09, b* 67.20.
  EXPECT_NEAR(colour_distance(black, flat({1, 0, 0, 1}), 0, 0), std::hypot(53.24, 80.09, 67.20),
              0.1);
}

}  // namespace
}  // namespace shaderprobe::test
