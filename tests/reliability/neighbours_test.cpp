// RenderDoc's settings, its cache and its port belong to the user's own RenderDoc.

#include <fstream>

#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

class Neighbours : public Surviving {
 protected:
  os::Output at_home(const std::string& text) const {
    return shell(text, {{"HOME", work.path()}, {"XDG_CACHE_HOME", std::nullopt}});
  }
};

TEST_F(Neighbours, WorkersSideBySideAndKilledLeaveLaterOpensWorking) {
  const os::Output run = at_home(R"sh(RANDOM=1
    for round in 1 2 3; do
      rm -rf .cache/shaderprobe
      for worker in 1 2 3; do
        timeout -s KILL 0.$((RANDOM % 900 + 100)) shaderprobe events "$capture" > /dev/null &
      done
      shaderprobe events "$capture" > /dev/null || exit
      wait
      shaderprobe events "$capture" > /dev/null || exit
    done)sh");
  EXPECT_TRUE(run.status.ok()) << run.err;
}

TEST_F(Neighbours, ADamagedCacheOfOursIsMadeAgain) {
  const os::Output run = at_home(R"sh(set -e
    cache=.cache/shaderprobe/renderdoc-shaders
    shaderprobe events "$capture"
    size=$(stat -c %s $cache)
    truncate -s $((size / 2)) $cache
    shaderprobe events "$capture"
    test $(stat -c %s $cache) = $size)sh");
  EXPECT_TRUE(run.status.ok()) << run.err;
}

TEST_F(Neighbours, ACapturedProgramListensOnNoPort) {
  os::Process command(
      script("exec shaderprobe capture -o a.rdc --frame 9 -- capture-test-program 1 hang"));
  // RenderDoc takes its port as it loads, which the program soon has it do.
  for (int looks = 0; looks < 50;) {
    ASSERT_FALSE(command.wait_for(std::chrono::milliseconds(10)));
    for (const int id : marked_workers(work.path())) {
      EXPECT_FALSE(is_listening(id));
      std::string mapped;
      std::getline(std::ifstream("/proc/" + std::to_string(id) + "/maps"), mapped, '\0');
      looks += mapped.find("librenderdoc.so") != std::string::npos ? 1 : 0;
    }
  }
}

// RenderDoc takes the home folder from the user database, whatever HOME says.
TEST_F(Neighbours, AWorkersRenderDocKeepsItsFilesApart) {
  const os::Output run = at_home(R"sh(set -e
    own=$(getent passwd $EUID | cut -d: -f6)/.renderdoc
    look() { stat -c %y $own/vkshaders.cache 2>&1 || true; }
    before=$(look)
    shaderprobe events "$capture"
    test "$(look)" = "$before" -a -s .cache/shaderprobe/renderdoc-shaders -a ! -e .renderdoc)sh");
  EXPECT_TRUE(run.status.ok()) << run.err;
}

}  // namespace
}  // namespace shaderprobe::test
