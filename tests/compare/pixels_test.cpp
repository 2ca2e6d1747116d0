#include "tests/compare/scenes.h"

namespace shaderprobe::test {
namespace {

using PixelDiffs = Scenes;

TEST_F(PixelDiffs, EndAtTheConstantAndPassOverTheClock) {
  const Capture old = draw({}), now = draw(recoloured());
  const Json found = diff(old, now, 1, {"--pixel", "1,2"});
  EXPECT_EQ(found["values"], "[[1, 0.5, 0, 2], [0, 1, 0, 2]]"_j);
  ASSERT_EQ(column(found["chain"], "event_b"), Json({now.events[2], now.events[1]}));
  EXPECT_EQ(changes(found["chain"][0]), Json::array());
  EXPECT_EQ(changes(found["chain"][1]),
            R"([["constant", "colour", [0.5, 0.25, 0, 1], [0, 0.5, 0, 1]]])"_j);
  EXPECT_EQ(diff(old, now, 0, {"--pixel", "7,7"})["same"], true);
}

TEST_F(PixelDiffs, FindAFaintLayerOverASurfaceThatIsTheSame) {
  const Capture bare = draw({}),
                old = draw({.veil = Paint{{0, 0, 0.03125, 0}, {0, 0, 8, 8}, 0.125}}),
                now = draw({.veil = Paint{{0, 0, 0.0625, 0}, {0, 0, 8, 8}, 0.125}});
  const Json last = diff(old, now, 1, {"--pixel", "1,2"})["chain"].back();
  EXPECT_EQ(last["event_b"], now.events[2]);
  EXPECT_EQ(changes(last), R"([["constant", "colour", [0, 0, 0.03125, 0], [0, 0, 0.0625, 0]]])"_j);
  const Json added = diff(bare, now, 1, {"--pixel", "1,2"})["chain"].back();
  EXPECT_EQ(Json({added["event_a"], added["event_b"]}), Json({nullptr, now.events[2]}));
}

TEST_F(PixelDiffs, NameBothDrawsWhereAnotherOneShows) {
  Scene hidden;
  hidden.paints[1].depth = 0.75;
  const Capture old = draw({}), now = draw(hidden);
  const Json last = diff(old, now, 1, {"--pixel", "1,2"})["chain"].back();
  EXPECT_EQ(Json({last["event_a"], last["event_b"]}), Json({old.events[1], now.events[0]}));
  EXPECT_EQ(column(last["changes"], "kind"), Json({"draw"}));
}

}  // namespace
}  // namespace shaderprobe::test
