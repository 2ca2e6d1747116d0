// Whatever stops a command, it leaves no half-written result, no process and no temporary file.

#include <fmt/format.h>

#include <csignal>

#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;

class Faults : public Surviving {
 protected:
  Environment bad_disk(int room, Environment more = {}) const {
    more.insert({{"LD_PRELOAD", sibling_program("libshaderprobe_bad_disk.so")},
                 {"BAD_DISK", work.path()},
                 {"BAD_DISK_ROOM", std::to_string(room)}});
    return more;
  }

  /// The worker runs `python` in place of sending its answer with that number, from 1.
  Environment at_answer(int number, const std::string& python) const {
    site_.write("sitecustomize.py", fmt::format(R"(import os, sys, time
def watch(frame, event, argument, calls=[]):
    if event == "call" and frame.f_code.co_name == "send":
        calls.append(1)
        if len(calls) == {}:
            {}
sys.setprofile(watch)
)",
                                                number, python));
    return {{"PYTHONPATH", site_.path()},
            {"PYTHONDONTWRITEBYTECODE", "1"},
            {"SHADERPROBE_PYTHON", os::environment("SHADERPROBE_PYTHON").value_or(kPython)}};
  }

  /// Sends the signal to the command's group, as a terminal does, once the file `ready` is there.
  void interrupt(const std::string& command, const Environment& environment, int signal) {
    os::Process process(script("exec " + command, environment));
    while (!fs::remove(work / "ready")) ASSERT_FALSE(process.wait_for(10ms)) << command;
    kill(-process.id(), signal);
    EXPECT_EQ(process.wait().signal, signal);
  }

 private:
  static inline const std::string kPython =
      os::environment("SHADERPROBE_PYTHON").value_or("/usr/bin/python3");
  TempFolder site_;
};

TEST_F(Faults, AWorkerKilledInTheMiddleOfAnyAnswer) {
  int number = 1;
  for (;; ++number) {
    SCOPED_TRACE(number);
    work.write("out.json", "old");
    const os::Output run =
        shell("shaderprobe trace \"$capture\" --event $draw --pixel 3,4 -o out.json",
              at_answer(number, R"(os.write(3, b'{"result": [1'); os.kill(os.getpid(), 9))"));
    expect_only({"out.json"});
    if (run.status.ok()) break;
    ASSERT_EQ(run.status.code, 3) << run.err;
    EXPECT_THAT(run.err, HasSubstr("the replay worker crashed while"));
    EXPECT_EQ(os::read_file(work / "out.json"), "old");
  }
  // Starting, opening, and two replays with their outputs.
  EXPECT_GT(number, 10);
  fmt::print("killed at {} answers\n", number - 1);
  EXPECT_EQ(Json::parse(os::read_file(work / "out.json"))["invocations"][0]["outputs"][0]["value"],
            Json({7, 9, 0, 1}));
}

TEST_F(Faults, AFullDiskKeepsTheOldResult) {
  for (const std::string command : {"trace --pixel 3,4 -o a.json", "profile --speedscope a.json",
                                    "heatmap -o a.png", "heatmap -o a.exr", "picture -o a.npy"}) {
    for (const char* plain : {"BAD_DISK_PLAIN", "UNUSED"}) {
      SCOPED_TRACE(command + " " + plain);
      const std::string name = command.substr(command.rfind(' ') + 1);
      work.write(name, "old");
      const os::Output run = shell("shaderprobe " + command + " \"$capture\" --event $draw",
                                   bad_disk(100, {{plain, "1"}}));
      EXPECT_EQ(run.status.code, 2);
      EXPECT_THAT(run.err, HasSubstr("cannot write " + name + ": No space left on device"));
      EXPECT_EQ(os::read_file(work / name), "old");
      expect_only({name});
      fs::remove(work / name);
    }
  }
}

TEST_F(Faults, ABatchThatFillsTheDiskDoesNotLookFinished) {
  const std::string batch = "shaderprobe batch --no-timing \"$capture\" -o ";
  ASSERT_TRUE(shell(batch + "whole").status.ok());
  uintmax_t all = 0;
  for (const auto& entry : fs::recursive_directory_iterator(work / "whole"))
    all += entry.is_regular_file() ? entry.file_size() : 0;
  for (const uintmax_t room : {uintmax_t{0}, all / 2, all - 100}) {
    const os::Output run = shell(batch + "out --force", bad_disk(static_cast<int>(room)));
    EXPECT_EQ(run.status.code, 2) << room;
    EXPECT_THAT(run.err, HasSubstr("No space left on device"));
    EXPECT_EQ(shell("find out -name '.*' -o -empty -type f").out, "");
  }
  EXPECT_TRUE(shell(batch + "out --resume --baseline whole").status.ok());
  expect_only({"out", "whole"});
}

TEST_F(Faults, ASignalWhileAResultIsWritten) {
  const std::string command = "exec shaderprobe picture \"$capture\" --event $draw -o a.npy";
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    work.write("a.npy", "old");
    EXPECT_EQ(
        shell(command, bad_disk(100, {{"BAD_DISK_SIGNAL", std::to_string(signal)}})).status.signal,
        signal);
    expect_only({"a.npy"});
    // Where there are no unnamed files, the signal waits until the result is whole.
    if (os::read_file(work / "a.npy") != "old") {
      EXPECT_EQ(read_npy(work / "a.npy").at(3, 4), 7);
    }
  }
  EXPECT_EQ(shell(command, bad_disk(100, {{"BAD_DISK_SIGNAL", "2"}, {"BAD_DISK_PLAIN", "1"}}))
                .status.signal,
            SIGINT);
  EXPECT_EQ(read_npy(work / "a.npy").at(3, 4), 7);
  expect_only({"a.npy"});
}

TEST_F(Faults, ASignalWhileAReplayOrAProgramRuns) {
  const Environment stalls = at_answer(6, "open('ready', 'w'); time.sleep(600)");
  const std::string program = " -- sh -c 'touch ready; exec sleep 600'";
  ASSERT_TRUE(shell("tar cf all.tar -C \"${capture%/*}\" \"${capture##*/}\"").status.ok());
  for (const int signal : {SIGINT, SIGKILL}) {
    SCOPED_TRACE(signal);
    interrupt("shaderprobe heatmap \"$capture\" -o a.png", stalls, signal);
    interrupt("shaderprobe capture -o a.rdc" + program, {}, signal);
    interrupt("shaderprobe events --frame 1" + program, {}, signal);
    interrupt("shaderprobe breadcrumbs" + program, {}, signal);
    interrupt("shaderprobe batch all.tar -o out", stalls, signal);
    expect_only({"all.tar", "out"});
    EXPECT_EQ(shell("find out -mindepth 1").out, "");
  }
}

TEST_F(Faults, AClosedOrFullStandardOutput) {
  const std::string trace =
      "shaderprobe trace \"$capture\" --event $draw --rect 0,0,64,64 --limit 4096 --json";
  const os::Output piped = shell(trace + " | head -c 1; exit ${PIPESTATUS[0]}");
  EXPECT_EQ(piped.status.code, 128 + SIGPIPE);
  EXPECT_EQ(piped.out + piped.err, "{");
  for (const std::string& command : {trace + " >/dev/full", trace + " >&-",
                                     "trap '' PIPE; " + trace + " | true; exit ${PIPESTATUS[0]}"}) {
    const os::Output run = shell(command);
    EXPECT_EQ(run.status.code, 2) << command;
    EXPECT_THAT(run.err, HasSubstr("cannot write to standard output"));
  }
  EXPECT_THAT(shell("shaderprobe events \"$capture\" <&- 2>&-").out, HasSubstr("vkCmdDraw"));
  expect_only({});
}

TEST_F(Faults, TwoRunsAtOnce) {
  const os::Output run =
      shell(R"(picture() { shaderprobe picture "$capture" --event $draw -o a.npy; }
                                  picture & picture && wait $!)");
  EXPECT_TRUE(run.status.ok()) << run.err;
  EXPECT_EQ(read_npy(work / "a.npy").at(63, 63), 127);

  const std::string batch = "exec shaderprobe batch --no-timing \"$capture\" -o out";
  os::Process first(script(batch, at_answer(6, "open('ready', 'w'); time.sleep(600)")));
  while (!fs::remove(work / "ready")) ASSERT_FALSE(first.wait_for(10ms));
  const os::Output second = shell(batch);
  EXPECT_EQ(second.status.code, 2);
  EXPECT_THAT(second.err, HasSubstr("another run is writing to out"));
  first.stop();
  EXPECT_TRUE(shell(batch).status.ok());
  expect_only({"a.npy", "out"});
}

}  // namespace
}  // namespace shaderprobe::test
