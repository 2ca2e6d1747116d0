// Each failure gives one clear message and the right exit status, and leaves no process behind.

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "replay/analysis/heatmap.h"
#include "replay/os/files.h"
#include "replay/session/session.h"
#include "tests/replay/tiles.h"
#include "tests/support/workers.h"

namespace shaderprobe::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class Errors : public testing::Test {
 protected:
  Errors() : capture_(Tiles::capture(device_, {17})) {}

  void expect_failure(const Arguments& arguments, int status, const std::string& words,
                      Environment environment = {}) {
    environment["TEST_MARK"] = mark();
    const test::Run run = shaderprobe(arguments, environment);
    EXPECT_EQ(run.status, status) << run.err;
    EXPECT_THAT(run.err, testing::StartsWith("shaderprobe: "));
    EXPECT_THAT(run.err, testing::HasSubstr(words));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(marked_processes(mark()), testing::IsEmpty());
  }

  std::string mark() const { return device_.folder().path(); }

  /// A copy of the capture with its bytes changed.
  std::string changed(const std::function<void(std::string&)>& change) {
    std::string bytes = os::read_file(capture_.path);
    change(bytes);
    return device_.folder().write("changed.rdc", bytes);
  }

  /// Makes the real worker run `python` in place of its second replay.
  Environment sabotage(const std::string& python) {
    device_.folder().write("site/sitecustomize.py", R"(import os, signal, sys, time
def watch(frame, event, argument, calls=[]):
    if event == "call" and frame.f_code.co_name == "replay":
        calls.append(1)
        if len(calls) == 2:
            )" + python + "\nsys.setprofile(watch)\n");
    return {{"PYTHONPATH", device_.folder() / "site"}, {"PYTHONDONTWRITEBYTECODE", "1"}};
  }

  CapturingDevice device_;
  Capture capture_;
};

TEST_F(Errors, BadCaptures) {
  expect_failure({"events", device_.folder() / "none.rdc"}, 2, "none.rdc: No such file");
  expect_failure({"events", device_.folder().path()}, 2, "Is a directory");
  expect_failure({"events", device_.folder().write("empty.rdc", "")}, 2, "not a RenderDoc capture");
  expect_failure({"events", device_.folder().write("a\x1b[31m.rdc", "text")}, 2,
                 "a\\x1b[31m.rdc is not");
  for (const double kept : {0.001, 0.5, 0.9}) {
    const auto cut = [&](std::string& bytes) {
      bytes.resize(8 + static_cast<size_t>(static_cast<double>(bytes.size()) * kept));
    };
    expect_failure({"events", changed(cut)}, 2, "damaged or cut short");
  }
  // The container's version follows its 8 bytes of magic.
  expect_failure({"events", changed([](std::string& bytes) { bytes[9] = 9; })}, 2,
                 "most likely a newer one");
}

TEST_F(Errors, ACaptureFromAnotherGpu) {
  // RenderDoc's XML form lets us ask for an extension that this device lacks.
  const std::string xml = device_.folder() / "capture.zip.xml";
  const std::string foreign = device_.folder() / "foreign.rdc";
  ASSERT_TRUE(
      os::run({{"renderdoccmd", "convert", "-f", capture_.path, "-o", xml, "-c", "zip.xml"}})
          .status.ok());
  std::string text = os::read_file(xml);
  const std::string known = "VK_KHR_dynamic_rendering<";
  const size_t at = text.find(known, text.find("vkCreateDevice"));
  const size_t list = text.find("ppEnabledExtensionNames", text.find("vkCreateDevice"));
  ASSERT_NE(list, std::string::npos);
  ASSERT_NE(at, std::string::npos);
  device_.folder().write("capture.zip.xml",
                         text.replace(at, known.size(), "VK_QCOM_render_pass_store_ops<"));
  ASSERT_TRUE(
      os::run({{"renderdoccmd", "convert", "-f", xml, "-o", foreign, "-c", "rdc"}}).status.ok());
  expect_failure({"events", foreign}, 3, "needs what this device does not support");
}

TEST_F(Errors, BadEventsAndSelections) {
  const std::string draw = std::to_string(capture_.events[0]);
  expect_failure({"trace", capture_.path, "--event", "1", "--pixel", "0,0"}, 2,
                 "not a draw or a dispatch; the first draw or dispatch is " + draw);
  expect_failure({"state", capture_.path, "--event", "9999"}, 2, "event 9999 does not exist");
  expect_failure(capture_.on("trace", 0, {"--pixel", "16,0"}), 2,
                 "pixel 16,0 is outside the 16x16 target");
  expect_failure(capture_.on("trace", 0, {"--pixel", "2,0"}), 1, "does not cover pixel 2,0");
  expect_failure(capture_.on("profile", 0, {"--pixel", "2,0"}), 1, "does not cover pixel 2,0");
  expect_failure(capture_.on("trace", 0, {"--thread", "0,0,0"}), 2, "is a draw");
  expect_failure(capture_.on("trace", 0, {"--vertex", "4"}), 2, "no vertex 4");
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0", "--stage", "geometry"}), 2,
                 "no geometry shader");
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0", "--stage", "vertex"}), 2,
                 "--pixel does not fit");
}

TEST_F(Errors, BadUsage) {
  expect_failure(capture_.on("trace", 0), 2, "say what to trace");
  expect_failure(capture_.on("trace", 0, {"--pixel", "-1,2"}), 2, "--pixel takes X,Y");
  expect_failure(capture_.on("trace", 0, {"--pixel", "1,1", "--nonsense"}), 2, "--nonsense");
  expect_failure({"events", capture_.path, "--device", "no such"}, 2, "matches no device");
  expect_failure({"heatmap", capture_.path, "-o", "map.jpg"}, 2, ".png, .exr or .npy");
  expect_failure({"heatmap", capture_.path, "-o", device_.folder() / "none/map.png"}, 2,
                 "No such file");
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0", "-o", capture_.path}), 2,
                 "it is the input");
}

TEST_F(Errors, NoRenderDocOrNoDriver) {
  expect_failure({"events", capture_.path}, 3, "no Python with RenderDoc's module",
                 {{"SHADERPROBE_PYTHON", "/none"}});
  expect_failure({"events", capture_.path}, 3, capture_.path.filename(),
                 {{"VK_DRIVER_FILES", "/none.json"}});
}

TEST_F(Errors, RenderDocDoesNotDeleteTheNullDeviceWithItsLog) {
  ASSERT_EQ(shaderprobe({"events", capture_.path}).status, 0);
  EXPECT_TRUE(fs::is_character_file("/dev/null"));
}

TEST_F(Errors, AWorkerThatCrashes) {
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0"}), 3, "crashed while replaying event",
                 sabotage("os.kill(os.getpid(), signal.SIGSEGV)"));
}

TEST_F(Errors, AWorkerThatHangs) {
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0", "--timeout", "5"}), 3,
                 "timed out after 5 s while replaying", sabotage("time.sleep(600)"));
}

TEST_F(Errors, AWorkerThatIsStillCompilingIsNotReplayedAgain) {
  expect_failure(capture_.on("trace", 0, {"--pixel", "0,0", "--timeout", "5"}), 3,
                 "as when a driver compiles; --timeout allows more\n",
                 sabotage("all(b'a' * (64 << 20) for _ in iter(int, 1))"));
}

TEST_F(Errors, TheWorkerEndsWithAKilledCommand) {
  const fs::path waiting = device_.folder() / "waiting";
  os::Launch launch{capture_.on("profile", 0),
                    sabotage("open('" + waiting.string() + "', 'w'); time.sleep(600)")};
  launch.arguments.insert(launch.arguments.begin(), sibling_program("shaderprobe"));
  launch.environment["TEST_MARK"] = mark();
  os::Process command(launch);
  while (!fs::exists(waiting)) ASSERT_FALSE(command.wait_for(10ms));
  ASSERT_EQ(marked_workers(mark()).size(), 1);
  command.stop();
  for (int i = 0; i < 1000 && !marked_processes(mark()).empty(); ++i)
    std::this_thread::sleep_for(10ms);
  EXPECT_THAT(marked_processes(mark()), testing::IsEmpty());
}

TEST_F(Errors, ASessionGoesOnAfterACrashOrACancel) {
  std::atomic<bool> cancel = false;
  setenv("TEST_MARK", mark().c_str(), 1);
  Session session(capture_.path, {.worker = {.cancel = &cancel}});
  const auto count = [&] {
    return run(session, HeatmapRequest{.metric = Metric::Invocations}).events.at(0).invocations;
  };
  EXPECT_EQ(count(), 4);
  const std::vector<int> workers = marked_workers(mark());
  ASSERT_EQ(workers.size(), 1);
  kill(workers[0], SIGKILL);
  EXPECT_THROW(count(), ReplayError);
  EXPECT_EQ(count(), 4);
  const std::vector<int> before = marked_workers(mark());
  cancel = true;
  EXPECT_THROW(count(), Cancelled);
  cancel = false;
  EXPECT_EQ(count(), 4);
  EXPECT_THAT(marked_workers(mark()), testing::ElementsAre(before.at(0)));
  unsetenv("TEST_MARK");
}

TEST_F(Errors, AWorkerThatIsStuckInACancelledReplayIsEnded) {
  const fs::path waiting = device_.folder() / "waiting";
  Environment environment = sabotage("open('" + waiting.string() + "', 'w'); time.sleep(600)");
  environment["TEST_MARK"] = mark();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value->c_str(), 1);
  std::atomic<bool> cancel = false;
  Session session(capture_.path, {.worker = {.cancel = &cancel}});
  for (const auto& [name, value] : environment) unsetenv(name.c_str());
  const std::jthread user([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !fs::exists(waiting)) std::this_thread::sleep_for(10ms);
    cancel = true;
  });
  EXPECT_THROW(run(session, HeatmapRequest{.metric = Metric::Invocations}), Cancelled);
  for (int i = 0; i < 3000 && !marked_workers(mark()).empty(); ++i)
    std::this_thread::sleep_for(10ms);
  EXPECT_THAT(marked_workers(mark()), testing::IsEmpty());
}

TEST_F(Errors, AWorkerThatKeepsCompilingShadersOutlastsTheTimeout) {
  // What a CPU driver does for each shader: it maps more machine code.
  const test::Run run = shaderprobe(
      capture_.on("trace", 0, {"--pixel", "0,0", "--timeout", "4"}),
      sabotage("import mmap; [(mmap.mmap(-1, 1 << 16, mmap.MAP_PRIVATE, mmap.PROT_READ | "
               "mmap.PROT_EXEC), time.sleep(0.5)) for _ in range(12)]"));
  EXPECT_EQ(run.status, 0) << run.err;
}

}  // namespace
}  // namespace shaderprobe::test
