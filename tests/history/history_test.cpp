#include "replay/history/history.h"

#include "tests/history/painting.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using Histories = Painting;

TEST_F(Histories, ListBlendsAndEachKindOfRejection) {
  const gpu::Pass pass(device, {.colors = {image("Scene")},
                                .depth = gpu::Image(device, {VK_FORMAT_D32_SFLOAT_S8_UINT, 8, 8}),
                                .clear_color = {{0, 0, 1, 1}}});
  const gpu::Pipeline solid(pass, painter({.depth_test = true}));
  const gpu::Pipeline glass(
      pass, painter({.depth_test = true, .depth_write = false, .blend = gpu::Blend::kAlpha}));
  const gpu::Pipeline masked(
      pass,
      painter({.depth_test = true, .stencil = VkStencilOpState{.compareOp = VK_COMPARE_OP_NEVER}}));
  const Capture capture(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      paint(cmd, solid, {{1, 0, 0, 1}});
      paint(cmd, solid, {{9, 9, 9, 1}, {4, 4, 8, 8}, 0.1F});
      paint(cmd, solid, {.colour = {7, 7, 7, 1}, .depth = 0.75});
      paint(cmd, solid, {.colour = {7, 7, 7, -1}, .depth = 0.25});
      paint(cmd, masked, {.colour = {7, 7, 7, 1}, .depth = 0.25});
      paint(cmd, glass, {.colour = {0, 1, 0, 0.25}, .depth = 0.25});
    });
  }));
  const std::vector<uint32_t>& draws = capture.events;
  const Json writes = ask("history", capture, {"--pixel", "1,2"})["writes"];
  EXPECT_EQ(column(writes, "kind"), R"(["clear", "draw", "draw", "draw", "draw", "draw"])"_j);
  EXPECT_EQ(column(writes, "rejected"), R"([null, null, "depth", "discard", "stencil", null])"_j);
  ASSERT_EQ(writes.size(), 6);
  EXPECT_EQ(writes[1]["before"], Json({0, 0, 1, 1}));
  EXPECT_EQ(writes[1]["after"], Json({1, 0, 0, 1}));
  EXPECT_EQ(writes[2]["event"], draws[2]);
  EXPECT_EQ(writes[2]["depth_test"],
            Json({{"compare", "Less"}, {"against", 0.5}, {"written_by", draws[0]}}));
  EXPECT_EQ(writes[5]["output"], Json({0, 1, 0, 0.25}));
  EXPECT_EQ(Json({writes[5]["after"][0], writes[5]["after"][1]}), Json({0.75, 0.25}));
  EXPECT_THAT(
      shaderprobe({"history", capture.path, "--pixel", "1,2"}).out,
      HasSubstr("0.75 is not Less 0.5, which event " + std::to_string(draws[0]) + " wrote"));
  EXPECT_EQ(
      ask("history", capture, {"--pixel", "1,2", "--event", std::to_string(draws[1])})["writes"]
          .size(),
      2);

  // The glass gives a quarter of the colour.
  const Json chain = ask("why", capture, {"--pixel", "1,2"})["chain"];
  EXPECT_EQ(column(chain, "event"), Json({draws[0]}));
  EXPECT_EQ(chain[0]["blended"], Json::array({{{"event", draws[5]}, {"share", 0.25}}}));
}

TEST_F(Histories, OfManyDrawsReplayOnlyForThoseThatTouchThePixel) {
  const gpu::Pass pass(device, {{image("Scene")}});
  const gpu::Pipeline solid(pass, painter());
  const auto replays_for = [&](uint32_t draws) {
    const Capture capture(device.capture([&](VkCommandBuffer cmd) {
      pass.run(cmd, [&] {
        for (uint32_t i = 0; i < draws; ++i)
          paint(cmd, solid,
                {{static_cast<float>(i), 0, 0, 1}, {i == 3 || i == 7 ? 0.0F : 4, 0, 8, 8}});
      });
    }));
    Session session(capture.path);
    const History history = run(session, HistoryRequest{.x = 1, .y = 2});
    EXPECT_EQ(history.writes.size(), 3);
    EXPECT_EQ(history.writes.back().before, TexelValue({3, 0, 0, 1}));
    return session.statistics().replays;
  };
  EXPECT_EQ(replays_for(2000), replays_for(10));
}

TEST_F(Histories, BadRequestsSayWhatIsWrong) {
  const Capture capture = capture_fragments(device, painter().fragment.words);
  for (const auto& [arguments, message] : std::vector<std::pair<Arguments, std::string>>{
           {{"history", "--pixel", "8,0"}, "is outside"},
           {{"history", "--pixel", "0,0", "--resource", "Nothing"},
            "no image or buffer called Nothing"},
           {{"history", "--pixel", "0,0", "--mip", "1"}, "has no mip 1"},
           {{"why", "--pixel", "0,0", "--event", "999"}, "no event 999"},
           {{"why", "--rect", "0,0,2,2"}, "needs --pixel"},
           {{"why", "--pixel", "0,0", "--event", std::to_string(capture.events[0]), "--var",
             "nothing"},
            "no variable called nothing"}}) {
    Arguments all = arguments;
    all.insert(all.begin() + 1, capture.path);
    const test::Run run = shaderprobe(all);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace shaderprobe::test
