#include <gmock/gmock.h>
#include <shaderprobe/scoped_capture.h>

#include <unistd.h>
#include <atomic>
#include <thread>

#include "replay/os/files.h"
#include "replay/os/process.h"
#include "tests/capture/inspect.h"
#include "tests/capture/painter.h"
#include "tests/support/capturing_device.h"
#include "tests/support/workers.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Hook : public testing::Test {
 protected:
  void TearDown() override { shaderprobe_cancel_capture(); }

  /// The Nth of these frames, from 1, holds N draws.
  void run_frames(int count) {
    for (int draws = 1; draws <= count; ++draws) {
      painter_.submit(draws);
      ASSERT_EQ(shaderprobe_end_frame(), SHADERPROBE_OK) << shaderprobe_last_error();
    }
  }

  CapturingDevice device_;
  Painter painter_{device_};
  TempFolder folder_;
  std::string path_ = folder_ / "a.rdc";
  ShaderprobeCaptureOptions options_{.size = sizeof options_, .path = path_.c_str()};
};

TEST_F(Hook, TheRenderDocThatItLoadsListensOnNoPort) {
  EXPECT_FALSE(is_listening(getpid()));
}

TEST_F(Hook, CapturesAScopeToTheExactPathWithComments) {
  const std::string comments = "two \"lines\"\nwith \\ and é";
  const std::string path = folder_.write("no extension", "old");
  painter_.submit(1);
  {
    const ScopedCapture scope(path, comments);
    painter_.submit(2);
    EXPECT_EQ(os::read_file(path), "old");
  }
  painter_.submit(4);
  EXPECT_THAT(folder_.names(), ElementsAre("no extension"));
  const Contents contents = inspect(path);
  EXPECT_EQ(contents.draws, 2);
  EXPECT_EQ(contents.comments, comments);
}

TEST_F(Hook, CapturesANumberedFrame) {
  ASSERT_EQ(shaderprobe_capture_frames(&options_, shaderprobe_current_frame() + 2, 1),
            SHADERPROBE_OK);
  EXPECT_TRUE(shaderprobe_capture_pending());
  run_frames(4);
  EXPECT_FALSE(shaderprobe_capture_pending());
  EXPECT_EQ(inspect(path_).draws, 3);
}

TEST_F(Hook, TheCurrentFrameStartsAtOnce) {
  ASSERT_EQ(shaderprobe_capture_frames(&options_, shaderprobe_current_frame(), 1), SHADERPROBE_OK);
  EXPECT_EQ(shaderprobe_end_capture(), SHADERPROBE_NOT_CAPTURING);
  run_frames(2);
  EXPECT_EQ(inspect(path_).draws, 1);
}

TEST_F(Hook, CapturesTheNextFramesToAFileEach) {
  std::vector<std::string> written;
  options_.user_data = &written;
  options_.on_written = [](const char* path, void* list) {
    EXPECT_EQ(shaderprobe_find_renderdoc(), SHADERPROBE_OK);
    static_cast<std::vector<std::string>*>(list)->emplace_back(path);
  };
  const auto file = [&, now = shaderprobe_current_frame()](int later) -> std::string {
    return folder_ / ("a-" + std::to_string(now + later) + ".rdc");
  };
  ASSERT_EQ(shaderprobe_capture_next_frames(&options_, 2), SHADERPROBE_OK);
  run_frames(5);
  ASSERT_THAT(written, ElementsAre(file(1), file(2)));
  EXPECT_EQ(inspect(file(1)).draws, 2);
  EXPECT_EQ(inspect(file(2)).draws, 3);
}

TEST_F(Hook, ANestedScopeLeavesTheOuterOneAlone) {
  ScopedCapture outer(path_);
  {
    const ScopedCapture inner(folder_ / "inner.rdc");
    EXPECT_EQ(inner.status(), SHADERPROBE_BUSY);
    EXPECT_THAT(inner.error(), HasSubstr("already running"));
  }
  painter_.submit(3);
  ASSERT_EQ(outer.finish(), SHADERPROBE_OK);
  EXPECT_THAT(folder_.names(), ElementsAre("a.rdc"));
  EXPECT_EQ(inspect(path_).draws, 3);
}

TEST_F(Hook, OneOfManyThreadsGetsTheCapture) {
  std::atomic<int> begun = 0;
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] { begun += shaderprobe_begin_capture(&options_) == SHADERPROBE_OK; });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(begun, 1);
  EXPECT_EQ(shaderprobe_end_capture(), SHADERPROBE_OK);
}

TEST_F(Hook, CancellingWritesNothing) {
  ScopedCapture scope(path_);
  painter_.submit(1);
  scope.cancel();
  ASSERT_EQ(shaderprobe_capture_next_frames(&options_, 1), SHADERPROBE_OK);
  ASSERT_EQ(shaderprobe_cancel_capture(), SHADERPROBE_OK);
  run_frames(3);
  EXPECT_THAT(folder_.names(), IsEmpty());
}

TEST_F(Hook, RefusesBadArguments) {
  run_frames(1);
  EXPECT_EQ(shaderprobe_capture_frames(&options_, 0, 1), SHADERPROBE_INVALID_ARGUMENT);
  EXPECT_THAT(shaderprobe_last_error(), HasSubstr("frame 0 is over"));
  EXPECT_EQ(shaderprobe_capture_next_frames(&options_, 0), SHADERPROBE_INVALID_ARGUMENT);
  EXPECT_EQ(shaderprobe_begin_capture(nullptr), SHADERPROBE_INVALID_ARGUMENT);
  EXPECT_EQ(ScopedCapture("").status(), SHADERPROBE_INVALID_ARGUMENT);
  EXPECT_THAT(ScopedCapture(folder_ / "none/a.rdc").error(), HasSubstr("No such file"));
  EXPECT_THAT(ScopedCapture(folder_.path()).error(), HasSubstr("not a regular file"));
  options_.size = 0;
  EXPECT_EQ(shaderprobe_begin_capture(&options_), SHADERPROBE_INVALID_ARGUMENT);
}

TEST_F(Hook, AFailedRenameLeavesNoTemporaryFile) {
  ScopedCapture scope(path_);
  std::filesystem::create_directory(path_);
  EXPECT_EQ(scope.finish(), SHADERPROBE_WRITE_FAILED);
  EXPECT_THAT(folder_.names(), ElementsAre("a.rdc"));
}

std::string run_c_program(const std::string& mode, const TempFolder& folder) {
  const os::Output output =
      os::run({.arguments = {sibling_program("capture-test-c"), mode, "c.rdc"},
               .directory = folder.path()});
  EXPECT_TRUE(output.status.ok()) << output.err;
  return output.out;
}

TEST(HookFromC, Captures) {
  const TempFolder folder;
  const std::string path = std::filesystem::canonical(folder.path()) / "c.rdc";
  EXPECT_EQ(run_c_program("device", folder),
            "load 0 \nbegin 0 \nwrote " + path + "\nend 0 \nframe 0 \n");
  EXPECT_EQ(inspect(path).comments, "from C");
}

TEST(HookFromC, SaysWhenRenderDocIsAbsent) {
  const TempFolder folder;
  const std::string out = run_c_program("absent", folder);
  EXPECT_THAT(out, HasSubstr("load 1 cannot load RenderDoc: /none/x.so"));
  EXPECT_THAT(out, HasSubstr("begin 1 RenderDoc is not loaded"));
  EXPECT_THAT(out, HasSubstr("end 1 RenderDoc is not loaded"));
  EXPECT_THAT(out, HasSubstr("frame 0 \n"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST(HookFromC, SaysWhenThereIsNoDevice) {
  const TempFolder folder;
  EXPECT_THAT(run_c_program("no-device", folder), HasSubstr("begin 2 RenderDoc sees no graphics"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

}  // namespace
}  // namespace shaderprobe::test
