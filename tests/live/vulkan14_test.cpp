// Expected values follow from the programs and shaders in vulkan14/.

#include "tests/live/probing.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

Live vulkan14(const std::string& name) {
  return on_a_newer_driver("vulkan14-program", name);
}

/// The result of `check`, under which the program must print what it prints alone.
Json checked(const std::string& name, const std::string& printed, int status = 1) {
  SCOPED_TRACE(name);
  const Live live = vulkan14(name);
  EXPECT_EQ(os::run({live.program, live.environment}).out, printed + " \n");
  const test::Run run = live.run({"check", "--json", "--keep-running"});
  EXPECT_EQ(run.status, status) << run.err;
  EXPECT_THAT(run.err, HasSubstr(printed + " \n"));
  return run.json();
}

TEST(Vulkan14, EveryWayOfBindingKeepsTheProgramsDescriptors) {
  for (const char* name :
       {"bind-by-struct", "push", "push-by-struct", "compute-descriptor-buffer"}) {
    const Json findings = checked(name, "1 1 10 10 2 2 20 20")["findings"];
    EXPECT_EQ(column(findings, "event"), Json({1, 2, 3})) << name;
    EXPECT_EQ(column(findings, "count"), Json({2, 2, 2})) << name;
  }
}

TEST(Vulkan14, AStagesRobustnessStays) {
  EXPECT_THAT(checked("robust", "1 1 0 0")["findings"].dump(), HasSubstr("out-of-bounds"));
}

TEST(Vulkan14, AShaderObjectTakesThePlaceOfAPipeline) {
  EXPECT_EQ(column(checked("compute-object", "3 3 30 30")["findings"], "event"), Json({1, 2, 3}));
}

TEST(Vulkan14, GeneratedCommandsRunAsTheyAreAndAreListed) {
  const Json result = checked("generated", "3 3 30 30", 3);
  EXPECT_EQ(column(result["findings"], "event"), Json({1, 3}));
  EXPECT_EQ(column(result["skipped"], "event"), Json({2}));
}

TEST(Vulkan14, APipelineWithAnUnknownStructRunsAsItIsAndIsListed) {
  const Json result = checked("unknown-struct", "2 2 20 20", 3);
  EXPECT_EQ(column(result["findings"], "event"), Json({2}));
  EXPECT_THAT(result["skipped"].at(0)["reason"].dump(), HasSubstr("1000999000"));
}

TEST(Vulkan14, TwoDrawsOfOnePipelineAreToldApartAndTheHiddenOneIsFree) {
  for (const char* name :
       {"libraries", "drawing-descriptor-buffer", "drawing-objects", "feedback"}) {
    const bool feeds_back = name == std::string("feedback");
    const Json result = checked(name, feeds_back ? "16 passed 1 2 3 1" : "16 passed");
    EXPECT_EQ(column(result["findings"], "event"), Json({1})) << name;
    EXPECT_EQ(column(result["findings"], "count"), Json({8})) << name;
    EXPECT_EQ(result["warnings"], Json::array()) << name;
    EXPECT_EQ(vulkan14(name).cells({"--metric", "invocations"}).values, std::vector<double>(16, 1));
  }
}

TEST(Vulkan14, AnOcclusionQueryCountsOnlyWhatIsNotDiscarded) {
  EXPECT_THAT(checked("discards", "4 passed", 0)["warnings"].dump(), HasSubstr("occlusion query"));
}

TEST(Vulkan14, TheNumberOfSamplesMayBeDynamic) {
  const Json trace = vulkan14("dynamic-samples")
                         .json({"trace", "--event", "1", "--pixel", "1,1", "--sample", "2"});
  ASSERT_EQ(trace["invocations"].size(), 1);
  EXPECT_EQ(trace["invocations"][0]["outputs"][0]["value"], Json({2.0, 2.0, 2.0, 2.0}));
}

}  // namespace
}  // namespace shaderprobe::test
