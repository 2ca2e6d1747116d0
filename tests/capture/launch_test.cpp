#include <gmock/gmock.h>

#include <csignal>

#include "replay/error.h"
#include "replay/launch/capture_program.h"
#include "replay/os/files.h"
#include "tests/capture/inspect.h"
#include "tests/support/folders.h"

namespace shaderprobe::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Arguments = std::vector<std::string>;

Arguments operator+(Arguments wrapper, const Arguments& command) {
  wrapper.insert(wrapper.end(), command.begin(), command.end());
  return wrapper;
}

/// Submission N holds N draws.
Arguments headless(int last_submission, const std::string& ending) {
  return {sibling_program("capture-test-program"), std::to_string(last_submission), ending};
}

/// Runs `command` after noting the id of its process in `file`.
Arguments noting_id(const std::filesystem::path& file, const Arguments& command) {
  return Arguments{"sh", "-c", R"(echo $$ > "$0"; exec "$@")", file} + command;
}

bool still_runs(const std::filesystem::path& id_file) {
  const std::string id = std::to_string(std::stoi(os::read_file(id_file)));
  // A zombie has no program.
  return std::filesystem::exists("/proc/" + id + "/exe");
}

class Launch : public testing::Test {
 protected:
  Contents capture(const Arguments& arguments) {
    request_.arguments = arguments;
    EXPECT_THAT(capture_program(request_), ElementsAre(request_.output));
    EXPECT_THAT(folder_.names(), ElementsAre("a.rdc"));
    return inspect(request_.output);
  }

  template <typename Error>
  std::string failure(const Arguments& arguments) {
    request_.arguments = arguments;
    try {
      capture_program(request_);
    } catch (const Error& error) {
      EXPECT_THAT(folder_.names(), IsEmpty());
      return error.what();
    }
    return "no failure";
  }

  /// Gives xvfb-run a temporary folder that we can watch.
  Arguments with_display(const Arguments& command) const {
    return Arguments{"env", "TMPDIR=" + scratch_.path().string(), "xvfb-run", "-a"} + command;
  }

  TempFolder folder_;
  TempFolder scratch_;
  CaptureRequest request_{.output = folder_ / "a.rdc", .timeout = 60s};
};

TEST_F(Launch, CapturesAFrameOfVkcubeAndEndsIt) {
  request_.frame = 5;
  request_.comments = "a \"cube\"\nturning";
  const Contents contents = capture(with_display({"vkcube"}));
  EXPECT_EQ(contents.draws, 1);
  EXPECT_EQ(contents.presents, 1);
  EXPECT_EQ(contents.comments, request_.comments);
  EXPECT_THAT(scratch_.names(), IsEmpty()) << "xvfb-run did not get to clean up";
}

TEST_F(Launch, FrameZeroEndsAtTheFirstPresent) {
  const Contents contents = capture(with_display({"vkcube", "--c", "3"}));
  EXPECT_EQ(contents.draws, 1);
  EXPECT_EQ(contents.presents, 1);
}

TEST_F(Launch, CountsTheSubmissionsOfAProgramThatPresents) {
  // vkcube's first submission only prepares its texture.
  request_.count_submissions = true;
  EXPECT_EQ(capture(with_display({"vkcube", "--c", "3"})).draws, 0);
}

TEST_F(Launch, SaysHowManyFramesThereWere) {
  request_.frame = 3;
  EXPECT_THAT(failure<ReplayError>(with_display({"vkcube", "--c", "3"})),
              HasSubstr("exited with status 0 after 3 frames"));
}

TEST_F(Launch, AHeadlessProgramIsOneFrame) {
  EXPECT_EQ(capture(headless(3, "destroy")).draws, 1 + 2 + 3);
}

TEST_F(Launch, ExitEndsTheFrameOfADeviceThatIsNeverDestroyed) {
  EXPECT_EQ(capture(headless(3, "exit")).draws, 1 + 2 + 3);
}

TEST_F(Launch, AFrameNumberCountsHeadlessSubmissions) {
  request_.frame = 4;
  EXPECT_EQ(capture(headless(6, "destroy")).draws, 4);
}

TEST_F(Launch, SeveralFramesGetAFileEach) {
  request_.frame = 2;
  request_.frame_count = 2;
  request_.arguments = headless(5, "destroy");
  ASSERT_THAT(capture_program(request_), ElementsAre(folder_ / "a-2.rdc", folder_ / "a-3.rdc"));
  EXPECT_EQ(inspect(folder_ / "a-2.rdc").draws, 2);
  EXPECT_EQ(inspect(folder_ / "a-3.rdc").draws, 3);
}

TEST_F(Launch, TheFirstOfSeveralProgramsIsCaptured) {
  request_.keep_running = true;
  const Arguments twice{"sh", "-c", R"(cd /; "$0" 2 destroy; "$0" 3 destroy)",
                        sibling_program("capture-test-program")};
  EXPECT_EQ(capture(twice).draws, 1 + 2);
}

TEST_F(Launch, EndsProcessesThatLeftTheGroupOrIgnoreTheRequest) {
  request_.frame = 1;
  const Arguments wrappers{"sh",      "-c",  R"("$@"; true)", "sh",
                           "timeout", "100", "env",           "--ignore-signal=TERM"};
  EXPECT_EQ(capture(wrappers + noting_id(scratch_ / "id", headless(1, "hang"))).draws, 1);
  EXPECT_FALSE(still_runs(scratch_ / "id"));
}

TEST_F(Launch, KeepRunningWaitsForTheEnd) {
  request_.keep_running = true;
  request_.on_written = [&](const auto&) { EXPECT_THAT(scratch_.names(), IsEmpty()); };
  capture(Arguments{"sh", "-c", R"("$@"; sleep 1.5; touch "$0")", scratch_ / "done"} +
          headless(1, "destroy"));
  EXPECT_THAT(scratch_.names(), ElementsAre("done"));
}

TEST_F(Launch, TheProgramsOutputGoesToStandardError) {
  request_.arguments = headless(1, "destroy");
  testing::internal::CaptureStderr();
  EXPECT_NO_THROW(capture_program(request_));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("hello from the program"));
}

TEST_F(Launch, BadInputIsFoundBeforeTheProgramRuns) {
  const Arguments touch{"touch", scratch_ / "ran"};
  EXPECT_THAT(failure<InputError>({}), HasSubstr("no program"));
  EXPECT_THAT(failure<InputError>({"no-such-program"}), HasSubstr("cannot run no-such-program"));
  request_.output = folder_ / "none/a.rdc";
  EXPECT_THAT(failure<InputError>(touch), HasSubstr("none/a.rdc: No such file"));
  request_.output = folder_.path();
  EXPECT_THAT(failure<InputError>(touch), HasSubstr("not a regular file"));
  request_.frame_count = 0;
  EXPECT_THAT(failure<InputError>(touch), HasSubstr("at least 1"));
  EXPECT_THAT(scratch_.names(), IsEmpty());
}

TEST_F(Launch, SaysThatVulkanWasNeverUsed) {
  EXPECT_THAT(failure<ReplayError>({"false"}), HasSubstr("status 1 and never used Vulkan"));
}

TEST_F(Launch, SaysThatRenderDocsLayerIsMissing) {
  const Arguments without{"env", "-u", "ENABLE_VULKAN_RENDERDOC_CAPTURE"};
  EXPECT_THAT(failure<ReplayError>(without + headless(1, "hang")),
              HasSubstr("RenderDoc's Vulkan layer is not installed"));
}

TEST_F(Launch, SaysThatTheProgramDied) {
  EXPECT_THAT(failure<ReplayError>(headless(1, "kill")), HasSubstr("ended by signal 9"));
}

TEST_F(Launch, ACaptureThatFindsNoRoomIsNotKept) {
  EXPECT_THAT(failure<ReplayError>(headless(1, "no-room")), HasSubstr("File too large"));
  EXPECT_THAT(folder_.names(), IsEmpty());
}

TEST_F(Launch, TimesOut) {
  request_.timeout = 1500ms;
  EXPECT_THAT(failure<ReplayError>(noting_id(scratch_ / "id", headless(1, "hang"))),
              HasSubstr("timed out (1.5 s)"));
  EXPECT_FALSE(still_runs(scratch_ / "id"));
}

TEST_F(Launch, AnInterruptIsRaisedAgainAfterCleaningUp) {
  static volatile std::sig_atomic_t raised;
  raised = 0;
  const auto previous = std::signal(SIGINT, [](int) { raised = 1; });
  const Arguments interrupt{"sh", "-c", "kill -INT $PPID; exec sleep 100"};
  EXPECT_THAT(failure<ReplayError>(noting_id(scratch_ / "id", interrupt)),
              HasSubstr("interrupted"));
  std::signal(SIGINT, previous);
  EXPECT_TRUE(raised);
  EXPECT_FALSE(still_runs(scratch_ / "id"));
}

}  // namespace
}  // namespace shaderprobe::test
