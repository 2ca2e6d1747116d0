#include "tests/live/probing.h"

namespace shaderprobe::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Live program(const std::string& name) {
  return {{sibling_program("live-test-program"), name}};
}

Live submission(const std::string& name, int number) {
  Live live = program(name);
  live.frame = {"--frame", std::to_string(number), "--submissions"};
  return live;
}

Json last_value(const Json& trace, const std::string& name) {
  return values(trace["invocations"].at(0), name).back();
}

TEST(LiveFrames, ListsCommandsUnderTheirMarkers) {
  const Json events = submission("frames", 2).json({"events"})["events"];
  EXPECT_EQ(column(events, "id"), Json({1, 2, 3}));
  EXPECT_EQ(column(events, "kind"), Json({"marker", "dispatch", "end-marker"}));
  EXPECT_EQ(events[0]["name"], "Counting");
  EXPECT_EQ(events[1]["parent"], 1);
  EXPECT_EQ(program("frames").json({"events"})["events"].size(), 15);
}

TEST(LiveFrames, TracesACommandThatWasRecordedLongBefore) {
  for (const char* name : {"frames", "no-free-set"}) {
    const Json trace = submission(name, 3).json({"trace", "--event", "2", "--thread", "2,0,0"});
    ASSERT_EQ(trace["invocations"].size(), 1) << name;
    EXPECT_EQ(last_value(trace, "before"), 3);
    EXPECT_EQ(last_value(trace, "sum"), 3 * 2 * 2);
    EXPECT_EQ(trace["frame"], 3);
    EXPECT_EQ(trace["fidelity"]["identical"], nullptr);
  }
}

TEST(LiveFrames, CountsOnlyTheChosenRun) {
  const Json profile = submission("frames", 4).json({"profile", "--event", "2"});
  EXPECT_EQ(find(profile["functions"], "name", "twice")["calls"], 4 * 4);
  EXPECT_EQ(find(profile["lines"], "line", 16)["hits"], 4 * 4);
  EXPECT_GT(find(profile["functions"], "name", "main")["total_ticks"], 0);
}

TEST(LiveFrames, PrintsAndLetsTheProgramFinish) {
  const test::Run run = submission("frames", 2).run({"printf", "--json", "--keep-running"});
  EXPECT_EQ(column(run.json()["messages"], "text"),
            Json({"frame 2, sum 0", "frame 2, sum 4", "frame 2, sum 8", "frame 2, sum 12"}));
  EXPECT_THAT(run.err, HasSubstr("ran 5 times"));
  const Json logged =
      submission("frames", 1).json({"printf", "--at", "count.comp:12", "--var", "before"});
  EXPECT_EQ(column(logged["messages"], "text"), Json(Arguments(4, "before = 1")));
}

TEST(LiveFrames, FindsNansInTheFramesThatHaveThem) {
  EXPECT_EQ(submission("frames", 2).json({"check"})["findings"].size(), 0);
  const Json findings = program("frames").json({"check"}, 1)["findings"];
  EXPECT_EQ(column(findings, "event"), Json({11, 14}));
  EXPECT_EQ(column(findings, "count"), Json({1, 2}));
  EXPECT_EQ(column(findings, "line"), Json({18, 18}));
  EXPECT_THAT(submission("frames", 3).run({"check"}).out,
              HasSubstr("trace --frame 3 --submissions --event 2 --thread 3,0,0 -- "));
}

TEST(LiveFrames, ChecksUnderACondition) {
  // In frame 4, threads 2 and 3 have a NaN, and sums of 16 and 24.
  const Json findings =
      submission("frames", 4).json({"check", "--when", "sum > 20"}, 1)["findings"];
  EXPECT_EQ(column(findings, "count"), Json({1}));
  EXPECT_EQ(findings.at(0)["invocation"]["thread"], Json({3, 0, 0}));
}

TEST(LiveFrames, WatchesThreadsAndPixels) {
  const TempFolder folder;
  const std::string file = folder / "a.npy";
  submission("frames", 3).json({"watch", "--event", "2", "--var", "sum", "-o", file});
  EXPECT_THAT(read_npy(file).values, ElementsAre(0, 6, 12, 18));
  program("draws").json({"watch", "--event", "3", "--var", "color.x", "-o", file});
  EXPECT_THAT(read_npy(file).values, ElementsAre(0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5));
}

TEST(LiveFrames, TellsTwoRunsOfACommandBufferApart) {
  for (const int event : {1, 2}) {
    const Json trace =
        program("twice").json({"trace", "--event", std::to_string(event), "--thread", "0,0,0"});
    ASSERT_EQ(trace["invocations"].size(), 1);
    EXPECT_EQ(last_value(trace, "before"), event - 1);
  }
}

TEST(LiveFrames, LeavesOutWhatItCannotTellApart) {
  const Live live = program("secondary-twice");
  const test::Run refused = live.run({"profile", "--event", "2"});
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("a secondary command buffer runs twice"));
  const Json all = live.json({"printf"});
  EXPECT_EQ(column(all["messages"], "event"), Json({1, 1, 1, 1}));
  EXPECT_THAT(all["warnings"].dump(), HasSubstr("2 events are left out, first 2"));
  EXPECT_EQ(column(all["skipped"], "event"), Json({2, 3}));
}

TEST(LiveFrames, TracesPixelsAndVertices) {
  const Live live = program("draws");
  const Json hidden = live.json({"trace", "--event", "2", "--pixel", "5,6"})["invocations"].at(0);
  EXPECT_EQ(hidden["outputs"][0]["value"], Json({5.5, 6.5, 0.75, 1.0}));
  EXPECT_EQ(hidden["rejected"], nullptr);
  const Json plain = live.json({"trace", "--event", "3", "--pixel", "3,1"})["invocations"].at(0);
  EXPECT_EQ(plain["outputs"][0]["value"], Json({3.5, 1.5, 0.5, 1.0}));
  EXPECT_EQ(plain["rejected"], false);
  EXPECT_EQ(last_value(live.json({"trace", "--event", "2", "--vertex", "11"}), "corner"),
            Json({3.0, -1.0}));
  const Json found = live.json({"trace", "--event", "1", "--when", "color.x > 7"});
  EXPECT_EQ(found["invocations"].size(), 8);
}

TEST(LiveFrames, MapsTargetsAndEventsOfUnknownSize) {
  const Live live = program("draws");
  const NpyArray last = live.cells({"--metric", "invocations"});
  EXPECT_THAT(std::vector({last.width, last.height}), ElementsAre(4, 2));
  EXPECT_THAT(last.values, Each(1));
  const NpyArray near = live.cells({"--metric", "invocations", "--target", "Near"});
  EXPECT_EQ(near.values, std::vector<double>(64, 1)) << "the second draw is hidden";
  EXPECT_THAT(live.cells({"--metric", "invocations", "--event", "4"}).values,
              ElementsAre(1, 1, 1, 1));
  const NpyArray vertices =
      live.cells({"--metric", "invocations", "--event", "2", "--stage", "vertex"});
  EXPECT_THAT(vertices.values, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1));
  EXPECT_THAT(live.cells({"--event", "1"}).values, Each(testing::Gt(0)));
}

TEST(LiveFrames, RanksWorkFromSeveralThreads) {
  const Json ranking = program("threads").json({"profile"});
  EXPECT_EQ(ranking["events"].size(), 4 * 5 * 10);
  EXPECT_EQ(ranking["shaders"].at(0)["invocations"], 4 * 5 * 10 * 4);
}

TEST(LiveErrors, SayWhatIsWrong) {
  const auto expect = [](const test::Run& run, int status, const std::string& message) {
    EXPECT_EQ(run.status, status) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  };
  const Live draws = program("draws");
  expect(draws.run({"trace", "--event", "9", "--pixel", "0,0"}), 2,
         "the last draw or dispatch is 4");
  expect(draws.run({"trace", "--event", "3", "--pixel", "4,0"}), 2, "outside the 4x2 target");
  expect(draws.run({"trace", "--event", "4", "--pixel", "0,0"}), 2, "select with --thread");
  expect(draws.run({"trace", "--event", "1", "--when", "nothing > 0"}), 2, "nothing");
  expect(draws.run({"trace", "--event", "4", "--thread", "9,0,0"}), 1, "no invocation");
  expect(draws.run({"heatmap", "-o", "a.png", "--overlay"}), 2, "--overlay needs a capture");
  expect(submission("frames", 5).run({"events"}), 3, "it made 5 submission(s)");
  expect(Live{draws.program, {"--frame", "1"}}.run({"events"}), 3, "never presented");
  expect(Live{{"true"}}.run({"events"}), 3, "never created a Vulkan device");
  expect(Live{{"sleep", "60"}}.run({"events", "--timeout", "0.2"}), 3, "timed out");
  expect(Live{{"no-such-program"}}.run({"events"}), 2, "cannot run no-such-program");
  expect(shaderprobe({"events", "--frame", "0"}), 2, "-- PROGRAM");
  expect(shaderprobe({"events"}), 2, "a capture");
}

TEST(LiveVkcube, GivesTheSameValuesAsACaptureOfTheFrame) {
  const TempFolder folder;
  const Arguments cube = {"xvfb-run", "-a", "vkcube"};
  ASSERT_EQ(shaderprobe({"capture", "-o", folder / "a.rdc", "--frame", "7", "--", "xvfb-run", "-a",
                         "vkcube"})
                .status,
            0);
  const Capture capture(folder / "a.rdc");
  const Live live{cube, {"--frame", "7"}};
  EXPECT_EQ(
      live.json({"trace", "--event", "1", "--pixel", "250,250"})["invocations"].back()["outputs"],
      capture.trace({"--pixel", "250,250"})["invocations"].back()["outputs"]);
  EXPECT_EQ(live.cells({"--metric", "instructions"}).values,
            heatmap(capture.path, {"--metric", "instructions"}).cells.values);
}

TEST(LiveLayer, IsCleanUnderTheValidationLayer) {
  Live{{"xvfb-run", "-a", "vkcube", "--c", "8"}, {"--frame", "4"}}.expect_valid({"check"});
  program("draws").expect_valid({"profile", "--event", "3"});
  program("threads").expect_valid({"printf"});
  program("twice").expect_valid({"profile"});
  submission("no-free-set", 2).expect_valid({"trace", "--event", "2", "--thread", "0,0,0"});
}

TEST(LiveLayer, IsCleanUnderThreadSanitizer) {
  const TempFolder folder;
  // The driver is not instrumented, so its own ways of waiting are not seen.
  const std::string suppressions =
      folder.write("ignored", "race:libvulkan_lvp.so\nmutex:libvulkan_lvp.so\n");
  // ThreadSanitizer needs a fixed layout of memory.
  const Live live{{"env", "VK_LAYER_PATH=" + sibling_program("tsan-layer").string(),
                   "TSAN_OPTIONS=verbosity=1:suppressions=" + suppressions, "setarch", "-R",
                   sibling_program("live-test-program-tsan"), "threads"}};
  const test::Run run = live.run({"printf", "--json", "--keep-running"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json()["messages"].size(), 4 * 5 * 10 * 4);
  EXPECT_THAT(run.err, HasSubstr("Running under ThreadSanitizer"));
  EXPECT_THAT(run.err, Not(HasSubstr("WARNING: ThreadSanitizer")));
}

}  // namespace
}  // namespace shaderprobe::test
