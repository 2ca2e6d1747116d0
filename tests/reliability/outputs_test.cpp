// What `-o` may name, and what becomes of the file that is there.

#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

class OutputFiles : public Surviving {
 protected:
  os::Output trace_to(const std::string& more) const {
    return shell("shaderprobe trace \"$capture\" --event $draw --pixel 3,4 -o " + more);
  }
};

TEST_F(OutputFiles, InputsAndOtherCapturesAreRefused) {
  const std::string captured = os::read_file(capture.path);
  work.write("fix.frag", kShader);
  work.write("other.json", captured);
  std::filesystem::create_symlink(capture.path, work / "link.json");
  for (const char* output : {"fix.frag --replace fragment=fix.frag", "other.json", "link.json"})
    EXPECT_EQ(trace_to(output).status.code, 2) << output;
  EXPECT_EQ(os::read_file(work / "fix.frag"), kShader);
  EXPECT_EQ(os::read_file(work / "other.json"), captured);
  EXPECT_EQ(os::read_file(capture.path), captured);
}

TEST_F(OutputFiles, ALinkIsFollowedAndAPrivateFileStaysPrivate) {
  shell("echo old > real.json; chmod 600 real.json; ln -s real.json link.json");
  ASSERT_TRUE(trace_to("link.json").status.ok());
  EXPECT_EQ(shell("readlink link.json; stat -c %a real.json; head -c 1 real.json").out,
            "real.json\n600\n{");
  expect_only({"link.json", "real.json"});
}

}  // namespace
}  // namespace shaderprobe::test
