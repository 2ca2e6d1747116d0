// Expected values follow from the shaders in captures/stages.

#include <numeric>

#include "replay/os/files.h"
#include "tests/live/probing.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;

Live sample(const std::string& kind) {
  return on_a_newer_driver("shaderprobe-stages", kind);
}

Json ray(const std::string& launch_id) {
  Json calls = sample("rays").json({"trace", "--event", "1", "--thread", launch_id})["invocations"];
  std::sort(calls.begin(), calls.end(),
            [](const Json& a, const Json& b) { return a["order"] < b["order"]; });
  return calls;
}

/// The launch ids whose rays hit the ball, which has a radius of 10.
int rays_on_the_ball() {
  int count = 0;
  for (int y = -10; y <= 10; ++y) {
    for (int x = -10; x <= 10; ++x) count += x * x + y * y < 100 ? 1 : 0;
  }
  return count;
}

TEST(MeshStages, TraceHasTaskMeshAndFragmentValues) {
  const Live live = sample("mesh");
  EXPECT_EQ(live.json({"events"})["events"][0]["workgroups"], Json({4, 1, 1}));
  const Json task =
      live.json({"trace", "--event", "1", "--stage", "task", "--thread", "2,0,0"})["invocations"];
  ASSERT_EQ(task.size(), 1);
  EXPECT_EQ(values(task[0], "tiles"), Json({3}));
  EXPECT_EQ(find(task[0]["steps"], "name", "row.shade")["value"], 0.75);

  // Only the last row has a fourth tile.
  const Json mesh = live.json({"trace", "--event", "1", "--thread", "13,0,0"})["invocations"];
  ASSERT_EQ(mesh.size(), 1);
  EXPECT_EQ(mesh[0]["stage"], "mesh");
  EXPECT_EQ(values(mesh[0], "position"), Json({{1.0, 0.5}}));

  const Json pixel = live.json({"trace", "--event", "1", "--pixel", "40,36"})["invocations"];
  EXPECT_EQ(pixel.at(0)["outputs"][0]["value"], Json({0.75, 0.25, 0.25, 1.0}));
  EXPECT_EQ(live.run({"trace", "--event", "1", "--pixel", "40,4"}).status, 1);
}

TEST(MeshStages, ProfileCountsEachStage) {
  const Json profile = sample("mesh").json(
      {"profile", "--event", "1", "--stage", "task", "--stage", "mesh", "--stage", "fragment"});
  EXPECT_EQ(column(profile["shaders"], "invocations"), Json({4, 10 * 4, 10 * 256}));
  EXPECT_EQ(find(profile["functions"], "name", "corner")["calls"], 40);
  EXPECT_EQ(find(profile["functions"], "name", "halve")["calls"], (3 * 1 + 2 * 2 + 1 * 3) * 256);
  EXPECT_GT(find(profile["functions"], "stage", "mesh")["total_ticks"], 0);
}

TEST(MeshStages, HeatmapsAreByThreadAndByPixel) {
  const Live live = sample("mesh");
  EXPECT_THAT(
      live.cells({"--event", "1", "--metric", "invocations", "--stage", "mesh", "--by-workgroup"})
          .values,
      ElementsAre(16, 12, 8, 4));
  const NpyArray calls = live.cells({"--metric", "invocations", "--function", "halve"});
  for (size_t y = 0; y < 64; ++y) {
    for (size_t x = 0; x < 64; ++x)
      ASSERT_EQ(calls.at(x, y), x / 16 <= y / 16 ? x / 16 : 0) << x << ',' << y;
  }
  EXPECT_THAT(live.cells({"--event", "1", "--stage", "task"}).values,
              testing::Each(testing::Gt(0)));
}

TEST(RayStages, OneRayShowsItsShadersInOrderWithPayloads) {
  // 6 from the centre of a ball of radius 10, which is 20 away, it is 8 deep.
  const Json ball = ray("54,32,0");
  EXPECT_EQ(column(ball, "stage"), Json({"raygen", "intersection", "closest-hit", "callable"}));
  EXPECT_EQ(column(ball, "order"), Json({0, 1, 2, 3}));
  EXPECT_NEAR(values(ball[1], "depth").back(), 8, 1e-5);
  EXPECT_NEAR(values(ball[3], "light").back()["amount"], 0.8, 1e-6);
  EXPECT_EQ(values(ball[0], "hit").front()["distance"], -1.0);
  EXPECT_NEAR(values(ball[0], "hit").back()["distance"], 12, 1e-5);

  const Json wall = ray("5,5,0");
  EXPECT_EQ(column(wall, "stage"), Json({"raygen", "any-hit", "closest-hit"}));
  EXPECT_EQ(values(wall[2], "hit").back()["color"], Json({0.75, 0.5, 0.25}));

  const Json window = ray("5,50,0");
  EXPECT_EQ(column(window, "stage"), Json({"raygen", "any-hit", "miss"}));
  EXPECT_EQ(values(window[1], "is_window"), Json({true}));
  EXPECT_EQ(values(window[0], "hit").back()["color"], Json({0.25, 0.5, 1.0}));
}

TEST(RayStages, ProfileTellsShadersOfOneStageApart) {
  const Json profile = sample("rays").json({"profile", "--event", "1"});
  std::map<std::string, int> calls;
  for (const Json& function : profile["functions"]) calls[function["file"]] = function["calls"];
  const int ball = rays_on_the_ball();
  EXPECT_EQ(calls["camera.rgen"], 64 * 64);
  EXPECT_EQ(calls["wall.rahit"], 32 * 64);
  EXPECT_EQ(calls["wall.rchit"], 32 * 48);
  EXPECT_EQ(calls["ball.rchit"], ball);
  EXPECT_EQ(calls["shade.rcall"], ball);
  EXPECT_EQ(calls["sky.rmiss"], 64 * 64 - 32 * 48 - ball);
  EXPECT_GE(calls["ball.rint"], 21 * 21);
  EXPECT_EQ(profile["timings"].at(0)["clock"], "device");
  EXPECT_GT(find(profile["functions"], "file", "camera.rgen")["total_ticks"], 0);
}

TEST(RayStages, HeatmapIsByLaunchId) {
  const Live live = sample("rays");
  const NpyArray calls = live.cells({"--metric", "invocations"});
  EXPECT_THAT(std::vector({calls.at(5, 5), calls.at(5, 50), calls.at(54, 32), calls.at(60, 2)}),
              ElementsAre(3, 3, 4, 2));
  const NpyArray shaded = live.cells({"--metric", "invocations", "--stage", "callable"});
  EXPECT_EQ(std::reduce(shaded.values.begin(), shaded.values.end()), rays_on_the_ball());
  EXPECT_THAT(live.cells({}).values,
              testing::AllOf(testing::SizeIs(64 * 64), testing::Each(testing::Gt(0))));
}

TEST(Stages, ProbesLeaveThePicturesAlone) {
  for (const char* kind : {"mesh", "rays"}) {
    const TempFolder folder;
    Live live = sample(kind);
    live.program.push_back(folder / "a.png");
    ASSERT_TRUE(os::run({live.program, live.environment}).status.ok());
    const std::string plain = os::read_file(folder / "a.png");
    for (const char* command : {"check", "profile"}) {
      std::filesystem::remove(folder / "a.png");
      live.json({command, "--keep-running"});
      EXPECT_EQ(os::read_file(folder / "a.png"), plain) << kind << ' ' << command;
    }
  }
}

TEST(Stages, AreCleanUnderTheValidationLayer) {
  sample("mesh").expect_valid(
      {"trace", "--event", "1", "--thread", "0,0,0", "--stage", "task", "--stage", "mesh"});
  sample("rays").expect_valid({"trace", "--event", "1", "--thread", "54,32,0"});
  sample("rays").expect_valid({"profile", "--event", "1"});
}

}  // namespace
}  // namespace shaderprobe::test
