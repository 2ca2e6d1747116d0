// Frames that finish. These neither stall nor fault the device, and so may run on a real GPU.

#include "tests/breadcrumbs/watching.h"

namespace shaderprobe::test {
namespace {

void expect_finished(const Json& node) {
  EXPECT_EQ(node["state"], "finished") << node.dump().substr(0, 200);
  for (const Json& child : node.value("children", Json::array())) expect_finished(child);
}

Json frame_report(Arguments options, const Arguments& settings = {"frames=8"}) {
  options.insert(options.end(), {"--json", "--frame", "5", "--expand", "finished"});
  const test::Run run = watch(options, settings);
  EXPECT_EQ(run.status, 0) << run.err;
  return run.json();
}

void expect_whole_frames(const Json& report) {
  EXPECT_EQ(report["reason"], "frame");
  EXPECT_EQ(report["in_flight"], Json::array());
  ASSERT_EQ(column(report["frames"], "number"), Json({3, 4, 5}));
  for (const Json& frame : report["frames"]) {
    expect_finished(frame);
    EXPECT_EQ(frame["commands"], kWorkers * kWorkerCommands);
    for (uint32_t index = 0; index < kWorkers; ++index) {
      const Json& worker = workers(frame).at(index);
      EXPECT_EQ(worker["name"], "worker " + std::to_string(index));
      for (uint32_t step = 0; step < kSteps; ++step) {
        EXPECT_EQ(worker["children"][0]["children"][step]["children"][0]["arguments"],
                  Json({index + 1, step + 1, 1}));
      }
    }
  }
}

TEST(BreadcrumbsFinished, TheFinestMarkersShowEveryCommandFinished) {
  const Json report = frame_report({"--device-detail", "full"});
  expect_whole_frames(report);
  const bool has_extension =
      report["device"].dump().find("VK_AMD_buffer_marker") != std::string::npos;
  EXPECT_EQ(report["markers"], has_extension ? "buffer-marker" : "core");
}

TEST(BreadcrumbsFinished, CoreMarkersDoToo) {
  const Json report = frame_report({"--core"});
  expect_whole_frames(report);
  EXPECT_EQ(report["markers"], "core");
}

TEST(BreadcrumbsFinished, CommandBuffersMayBeSubmittedWhilePending) {
  expect_whole_frames(frame_report({}, {"frames=40", "reuse=1"}));
}

TEST(BreadcrumbsFinished, HistoryIsAsLongAsAsked) {
  EXPECT_EQ(column(frame_report({"--history", "1"})["frames"], "number"), Json({5}));
  EXPECT_EQ(column(frame_report({"--history", "5"})["frames"], "number"), Json({1, 2, 3, 4, 5}));
}

TEST(BreadcrumbsFinished, DetailsAreAsAsked) {
  const Json none = frame_report({"--device-detail", "none", "--pipeline-detail", "none"});
  EXPECT_FALSE(none.contains("device"));
  EXPECT_EQ(none["pipelines"], Json::array());
  const Json brief = frame_report({});
  EXPECT_EQ(column(brief["pipelines"], "name"), Json({"counting", "painting"}));
  EXPECT_EQ(column(brief["pipelines"][1]["shaders"], "stage"), Json({"vertex", "fragment"}));
  EXPECT_FALSE(brief["pipelines"][0]["shaders"][0].contains("entry"));
  EXPECT_FALSE(brief["device"].contains("heaps"));
  const Json full = frame_report({"--device-detail", "full", "--pipeline-detail", "full"});
  EXPECT_EQ(full["pipelines"][0]["shaders"][0]["entry"], "main");
  EXPECT_TRUE(full["device"].contains("heaps"));
}

TEST(BreadcrumbsFinished, TheApiShowsEveryMarkerFinished) {
  const auto [output, report] = run_api({"frames=5"});
  ASSERT_TRUE(output.status.ok()) << output.err;
  EXPECT_THAT(output.out, HasSubstr(counted(5)));
  EXPECT_EQ(report["reason"], "request");
  ASSERT_EQ(column(report["frames"], "number"), Json({2, 3, 4}));
  for (const Json& frame : report["frames"]) expect_finished(frame);
  EXPECT_EQ(column(workers(report["frames"][2])[1]["children"], "name"),
            Json({"compute", "nested 1", nullptr}));
}

TEST(BreadcrumbsFinished, AHealthyProgramComputesTheSameAndIsNoFinding) {
  const test::Run run = watch({}, {"frames=20"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.out, "No hang or loss of a device was seen.\n");
  EXPECT_THAT(run.err, HasSubstr(counted(20)));
}

}  // namespace
}  // namespace shaderprobe::test
