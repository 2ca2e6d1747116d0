// What needs more than CI has, and fails without it. NewerRenderDoc needs RenderDoc 1.37, and
// NewerGpu a GPU with ray tracing too. Expected values follow from the shaders in captures/stages
// and vulkan14/.

#include "tests/live/probing.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;

class NewerRenderDoc : public testing::Test {
 protected:
  std::filesystem::path capture(const std::string& kind) const {
    const test::Run run = shaderprobe(
        {"capture", "-o", folder / "a.rdc", "--", sibling_program("shaderprobe-stages"), kind});
    EXPECT_EQ(run.status, 0) << run.err;
    return folder / "a.rdc";
  }
  static std::string first_event(const std::filesystem::path& file, const std::string& kind) {
    return find(shaderprobe_json({"events", file})["events"], "kind", kind)["id"].dump();
  }

  TempFolder folder;
};
using NewerGpu = NewerRenderDoc;

TEST_F(NewerRenderDoc, AMeshDrawInACapture) {
  const Capture draw(capture("mesh"));
  EXPECT_EQ(values(only(draw, {"--stage", "task", "--thread", "2,0,0"}), "tiles"), Json({3}));
  EXPECT_EQ(values(only(draw, {"--thread", "13,0,0"}), "position"), Json({{1.0, 0.5}}));
  EXPECT_EQ(
      column(draw.profile({"--stage", "task", "--stage", "mesh", "--stage", "fragment"})["shaders"],
             "invocations"),
      Json({4, 10 * 4, 10 * 256}));
  EXPECT_EQ(shaderprobe({"check", draw.path}).status, 0);
}

TEST_F(NewerGpu, RaysInACapture) {
  const std::filesystem::path file = capture("rays");
  const std::string event = first_event(file, "trace-rays");
  const Json trace = shaderprobe_json({"trace", file, "--event", event, "--thread", "54,32,0"});
  EXPECT_EQ(trace["fidelity"]["identical"], true);
  // 6 from the centre of a ball of radius 10, which is 20 away, it is 8 deep.
  const Json& calls = trace["invocations"];
  EXPECT_EQ(find(calls, "stage", "callable")["order"], 3);
  EXPECT_NEAR(values(find(calls, "stage", "intersection"), "depth").back(), 8, 1e-5);
  EXPECT_NEAR(values(find(calls, "stage", "raygen"), "hit").back()["distance"], 12, 1e-5);

  const Json profile = shaderprobe_json({"profile", file, "--event", event});
  EXPECT_EQ(find(profile["functions"], "file", "camera.rgen")["calls"], 64 * 64);
  EXPECT_EQ(find(profile["functions"], "file", "wall.rchit")["calls"], 32 * 48);
  EXPECT_GT(find(profile["functions"], "file", "camera.rgen")["total_ticks"], 0);

  const NpyArray cells = heatmap(file, {"--metric", "invocations"}).cells;
  EXPECT_THAT(std::vector({cells.at(5, 5), cells.at(5, 50), cells.at(54, 32), cells.at(60, 2)}),
              ElementsAre(3, 3, 4, 2));
  const Json check = shaderprobe_json({"check", file});
  EXPECT_EQ(check["events_checked"], 1);
  EXPECT_EQ(check["fidelity"]["identical"], true);
  EXPECT_EQ(shaderprobe({"batch", file, "-o", folder / "old"}).status, 0);
  EXPECT_EQ(shaderprobe({"batch", file, "-o", folder / "new", "--baseline", folder / "old"}).status,
            0);
}

TEST_F(NewerGpu, AModulesIdentifierLeadsToItsCode) {
  const Json findings =
      Live{{sibling_program("vulkan14-program"), "identifier"}}.json({"check"}, 1)["findings"];
  EXPECT_EQ(column(findings, "count"), Json({2}));
}

TEST_F(NewerGpu, StoredPipelineBinariesAreOutOfDate) {
  const Live live{{sibling_program("vulkan14-program"), "binary-key"}};
  const std::string own = os::run({live.program}).out;
  ASSERT_THAT(own, testing::StartsWith("key "));
  const std::string probed = live.run({"events", "--keep-running"}).err;
  EXPECT_THAT(probed, testing::HasSubstr("key "));
  EXPECT_THAT(probed, testing::Not(testing::HasSubstr(own)));
}

TEST_F(NewerGpu, EachPixelOfACoarseFragmentFindsIt) {
  const Live live{{sibling_program("vulkan14-program"), "coarse"}};
  for (const char* pixel : {"0,0", "1,0", "0,1", "1,1"}) {
    const Json found = live.json({"trace", "--event", "1", "--pixel", pixel})["invocations"];
    ASSERT_EQ(found.size(), 1) << pixel;
    // At its centre, x is 1.
    EXPECT_EQ(found[0]["outputs"][0]["value"][0], 1.0);
  }
}

}  // namespace
}  // namespace shaderprobe::test
