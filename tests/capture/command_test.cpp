// When `shaderprobe capture` captures, with which RenderDoc, and what the program's children get.

#include <gmock/gmock.h>

#include "replay/os/files.h"
#include "tests/capture/inspect.h"
#include "tests/support/replaying.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class CaptureCommand : public testing::Test {
 protected:
  /// Runs a script on a display of its own, in `folder`, with shaderprobe on its PATH.
  os::Output on_a_display(const std::string& script) const {
    return os::run({.arguments = {"xvfb-run", "-a", "sh", "-c", script},
                    .environment = {{"PATH", os::prepend_to_list(sibling_program("."), "PATH")}},
                    .directory = folder.path()});
  }

  TempFolder folder;
};

TEST_F(CaptureCommand, AfterATimeItTakesTheNextFrames) {
  const os::Output run = on_a_display(
      "shaderprobe capture -o a.rdc --after 2 --frames 2 --timeout 60 --json -- vkcube");
  ASSERT_TRUE(run.status.ok()) << run.err;
  const Json files = Json::parse(run.out)["files"];
  const int first = std::stoi(files.at(0).get<std::string>().substr(2));
  EXPECT_GT(first, 0);
  EXPECT_EQ(files.at(1), "a-" + std::to_string(first + 1) + ".rdc");
  EXPECT_EQ(inspect(folder / files[1].get<std::string>()).draws, 1);
}

TEST_F(CaptureCommand, WaitsForAKeyOrASignal) {
  for (const std::string cue : {"xdotool keydown F12", "kill -USR1 $!"}) {
    const os::Output run = on_a_display(R"(
      rm -f a.rdc said
      shaderprobe capture -o a.rdc --key F12 --timeout 60 -- vkcube 2>said &
      until grep -q 'Selected GPU' said; do sleep 0.1; done
      sleep 1
      test ! -e a.rdc && )" + cue + " && wait $!");
    ASSERT_TRUE(run.status.ok()) << cue << os::read_file(folder / "said");
    EXPECT_EQ(inspect(folder / "a.rdc").draws, 1);
    EXPECT_THAT(os::read_file(folder / "said"), HasSubstr("on F12"));
  }
  for (const char* options : {"--key Nope", "--after 1 --frame 1"})
    EXPECT_EQ(on_a_display(std::string("shaderprobe capture -o b.rdc ") + options + " -- true")
                  .status.code,
              2);
}

TEST_F(CaptureCommand, TheChosenRenderDocCapturesAndNoOther) {
  const std::filesystem::path release = folder / "a release";
  std::filesystem::create_directories(release / "lib");
  std::filesystem::copy_file(
      shaderprobe_json({"info"})["renderdoc"]["captures_with"].get<std::string>(),
      release / "lib/librenderdoc.so");
  for (const std::string program : {"-- vkcube", "--opengl -- es2gears_x11"}) {
    const os::Output run = on_a_display(R"(
      rm -f a.rdc
      shaderprobe capture -o a.rdc --frame 2 --keep-running --renderdoc 'a release' )" +
                                        program + R"( &
      while kill -0 $! && test ! -e a.rdc; do sleep 0.1; done
      for child in $(cat /proc/$!/task/*/children); do grep -o '/.*/librenderdoc.so' /proc/$child/maps; done | sort -u
      kill $!; wait)");
    EXPECT_EQ(run.out, "Wrote a.rdc\n" + (release / "lib/librenderdoc.so").string() + "\n")
        << run.err;
  }
  EXPECT_EQ(
      shaderprobe({"capture", "-o", folder / "b.rdc", "--renderdoc", folder / "none", "--", "true"})
          .status,
      2);
}

TEST_F(CaptureCommand, AWrappersLibraryPathReachesItsChildren) {
  const std::string wrapper =
      R"(LD_LIBRARY_PATH=/game:$LD_LIBRARY_PATH sh -c 'sh -c "printenv LD_LIBRARY_PATH"')";
  const test::Run run =
      shaderprobe({"capture", "--opengl", "-o", folder / "a.rdc", "--", "sh", "-c", wrapper});
  EXPECT_THAT(run.err, testing::StartsWith("/game:"));
}

}  // namespace
}  // namespace shaderprobe::test
