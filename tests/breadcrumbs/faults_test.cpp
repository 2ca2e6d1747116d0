// Stalls and lost devices. Never run these on a real GPU.

#include "tests/breadcrumbs/watching.h"

namespace shaderprobe::test {
namespace {

static_assert(kFaultyWorker == 2 && kFaultyStep == 1 && kFatal == 7);
const std::string kWorker = R"(command buffer "worker 2" > )";
const std::string kStep = kWorker + R"(label "compute" > label "step 1" > )";
const std::string kMarkedStep = kWorker + R"(marker "compute" > marker "step 1")";
const Json kAroundTheFault = {"finished", "finished", "in-flight", "not-started"};

TEST(BreadcrumbsStall, TheLayerNamesTheWaitInTextAndJson) {
  const TempFolder folder;
  const test::Run run = watch({"--timeout", kStall, "-o", folder / "a.json"}, {"fault=event"});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.out, HasSubstr(R"(In flight: frame 3 > queue 0 "main" > submission 3 > )" +
                                 kStep + "vkCmdWaitEvents\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex(R"(\[not started\] +vkCmdDispatch\(3, 2, 1\))"));
  const Json report = Json::parse(os::read_file(folder / "a.json"));
  EXPECT_EQ(report["reason"], "timeout");
  EXPECT_EQ(in_flight(report), kStep + "vkCmdWaitEvents");
  EXPECT_EQ(column(report["frames"], "state"), Json({"finished", "finished", "in-flight"}));
  EXPECT_EQ(column(workers(report["frames"][2]), "state"), kAroundTheFault);
}

TEST(BreadcrumbsStall, AProgramMayGoOnAfterAWaitInASecondary) {
  const TempFolder folder;
  const std::string file = folder / "a.json";
  const test::Run run = watch({"--timeout", kStall, "--json", "--keep-running", "-o", file},
                              {"fault=secondary", "report=" + file});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_EQ(in_flight(run.json()),
            kWorker + R"(secondary "nested 2" > label "inner" > vkCmdWaitEvents)");
  EXPECT_THAT(run.err, HasSubstr(counted(3)));
}

TEST(BreadcrumbsStall, RunsOfOneCommandBufferAreToldApart) {
  const Json report = watch({"--timeout", kStall, "--json"}, {"fault=rerun", "reuse=1"}).json();
  EXPECT_EQ(in_flight(report), kStep + "vkCmdWaitEvents");
  EXPECT_EQ(report["in_flight"][0]["frame"], kSetUpFrames + 1);
  EXPECT_EQ(column(report["frames"], "state"), kAroundTheFault);
}

TEST(BreadcrumbsStall, TheApiNamesTheMarker) {
  const auto [output, report] = run_api({"fault=event", "timeout=" + kStall});
  ASSERT_TRUE(output.status.ok()) << output.err;
  EXPECT_EQ(report["reason"], "timeout");
  EXPECT_EQ(in_flight(report), kMarkedStep);
  EXPECT_EQ(column(workers(report["frames"][2]), "state"), kAroundTheFault);
  EXPECT_THAT(output.out, HasSubstr(kMarkedStep + ", pipeline \"counting\"\n"));
}

TEST(BreadcrumbsLoss, TheLayerNamesTheDispatchWithItsPipeline) {
  const test::Run run = watch({"--json"}, {"fault=dispatch"}, faulty("lose"));
  EXPECT_EQ(run.status, 1) << run.err;
  const Json report = run.json();
  EXPECT_EQ(report["reason"], "device-lost");
  EXPECT_EQ(in_flight(report), kStep + "vkCmdDispatch(3, 2, 7)");
  EXPECT_EQ(report["in_flight"][0]["ordinal"], kFaultyWorker * (2 * kSteps + 1) + kFaultyStep);
  const Json& pipeline = report["pipelines"].at(report["in_flight"][0]["pipeline"].get<size_t>());
  EXPECT_EQ(pipeline["name"], "counting");
  EXPECT_EQ(column(pipeline["shaders"], "name"), Json({"count.comp"}));
  EXPECT_FALSE(report.contains("fault"));
}

TEST(BreadcrumbsLoss, CoreMarkersNameThePassAndNoneOfItsDraws) {
  const Json report = watch({"--json", "--core"}, {"fault=draw"}, faulty("lose extensions")).json();
  EXPECT_EQ(report["markers"], "core");
  EXPECT_EQ(in_flight(report), kWorker + "pass");
  const Json& worker = workers(report["frames"].back())[kFaultyWorker];
  EXPECT_EQ(column(find(worker["children"], "kind", "pass")["children"], "state"),
            Json(std::vector<std::string>(kSteps + 2, "unknown")));
}

TEST(BreadcrumbsLoss, ExtensionsNameTheDrawAndTheAddress) {
  const TempFolder folder;
  const test::Run run =
      watch({"--every-draw", "-o", folder / "a.json"}, {"fault=draw"}, faulty("lose extensions"));
  const Json report = Json::parse(os::read_file(folder / "a.json"));
  EXPECT_EQ(report["markers"], "buffer-marker");
  EXPECT_EQ(in_flight(report), kWorker + R"(pass > label "draw 1" > vkCmdDraw(3, 7, 0, 0))");
  EXPECT_EQ(report["fault"]["description"], kFaultDescription);
  EXPECT_EQ(report["fault"]["addresses"][0]["address"], "0xbad000");
  EXPECT_THAT(run.out, HasSubstr("invalid-write at 0xbad000, to within 4096 bytes"));
}

TEST(BreadcrumbsLoss, DrawsThatShareAnEndMarkerAreInFlightTogether) {
  const Json report = watch({"--json"}, {"fault=draw"}, faulty("lose extensions")).json();
  EXPECT_EQ(column(report["in_flight"], "arguments"), Json({{3, 1, 0, 0}, {3, kFatal, 0, 0}}));
}

TEST(BreadcrumbsLoss, TheApiNamesTheMarker) {
  const auto [output, report] = run_api({"fault=dispatch"}, faulty("lose"));
  EXPECT_EQ(output.status.code, kLostStatus) << output.err;
  EXPECT_EQ(report["reason"], "device-lost");
  EXPECT_EQ(in_flight(report), kMarkedStep);
  EXPECT_THAT(output.out, HasSubstr("Pipeline \"counting\"\n  compute \"count.comp\""));
}

TEST(BreadcrumbsLoss, TheApiSeesIntoAPassOnlyWithBufferMarkers) {
  EXPECT_EQ(in_flight(run_api({"fault=draw"}, faulty("lose")).report), kWorker + "pass");
  const Json report = run_api({"fault=draw", "extensions=1"}, faulty("lose extensions")).report;
  EXPECT_EQ(in_flight(report), kWorker + R"(pass > marker "draw 1")");
  EXPECT_EQ(report["fault"]["description"], kFaultDescription);
}

TEST(BreadcrumbsLoss, OnlyTheStatesAskedForAreExpanded) {
  const auto expanded = [](const std::string& states) {
    const Json report =
        watch({"--json", "--expand", states}, {"fault=dispatch"}, faulty("lose")).json();
    std::vector<bool> result;
    for (const Json& worker : workers(report["frames"].back())) {
      result.push_back(worker.contains("children"));
    }
    return result;
  };
  EXPECT_EQ(expanded("in-flight"), std::vector({false, false, true, false}));
  EXPECT_EQ(expanded("in-flight,finished"), std::vector({true, true, true, false}));
  EXPECT_EQ(expanded("in-flight,not-started"), std::vector({false, false, true, true}));
}

}  // namespace
}  // namespace shaderprobe::test
