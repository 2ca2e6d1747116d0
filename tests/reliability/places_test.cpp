// Where the program, its files, its user and its RenderDoc may be.

#include <unistd.h>

#include "tests/reliability/surviving.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Places : public Surviving {
 protected:
  /// Installs a copy with an odd path, and runs `commands` there as a user who is not root and
  /// cannot write to their home or to `locked`.
  os::Output as_plain_user(const std::string& commands) const {
    return shell(
        R"sh(set -e
      built=$(dirname "$(command -v shaderprobe)")
      mkdir -p "höme" "my tööls/bin" "my tööls/lib" "día 一" locked
      cp "$built/shaderprobe" "my tööls/bin"
      cp -r "$built/../lib/shaderprobe" "my tööls/lib"
      cp "$capture" "día 一/a b é.rdc"
      chmod -R a+rX . && chmod 777 "día 一" "$TMPDIR" && chmod 555 höme locked
      export HOME=$PWD/höme PATH="$PWD/my tööls/bin:$PATH" LC_ALL=C
      unset XDG_CACHE_HOME XDG_DATA_HOME XDG_CONFIG_HOME XDG_RUNTIME_DIR
      cd "día 一"
      exec $become bash -ec "$commands")sh",
        {{"commands", commands},
         {"become", geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : ""}});
  }
};

TEST_F(Places, OddPathsAPlainUserAndAReadOnlyHome) {
  const os::Output run = as_plain_user(R"sh(test $EUID != 0
    for host in "" "--renderdoc $(command -v qrenderdoc)"; do
      shaderprobe picture "a b é.rdc" --event $draw -o "ü ü.npy" $host
      shaderprobe batch . -o "ré sults" --no-timing $host
    done
    shaderprobe trace "a b é.rdc" --event $draw --pixel 3,4 -o "trâce 1.json"
    shaderprobe trace "trâce 1.json"
    xvfb-run -a shaderprobe capture -o "cübe 1.rdc" --frame 1 -- vkcube
    shaderprobe events "cübe 1.rdc"
    xvfb-run -a shaderprobe check --frame 1 -- vkcube)sh");
  EXPECT_TRUE(run.status.ok()) << run.err;
  EXPECT_THAT(run.out, HasSubstr("twice = {7, 9}"));
  EXPECT_THAT(run.out, HasSubstr("36 vertices"));
  EXPECT_EQ(read_npy(work / "día 一/ü ü.npy").at(3, 4, 1), 9);
  EXPECT_THAT(os::read_file(work / "día 一/ré sults/index.html"), HasSubstr("a b é.rdc"));
  expect_only({"día 一", "höme", "locked", "my tööls"});
}

TEST_F(Places, AnOutputThatCannotBeWrittenIsRefused) {
  const os::Output run = as_plain_user(R"(
    refused() { shaderprobe "$@" 2>&1 || echo "status $?"; }
    refused heatmap *.rdc -o ../locked/a.png
    refused batch *.rdc -o ../locked/out
    refused capture -o ../locked/a.rdc -- true)");
  EXPECT_THAT(run.out,
              testing::MatchesRegex("([^\n]*locked[^\n]*Permission denied\nstatus 2\n){3}"))
      << run.err;
}

TEST_F(Places, TheInstallationCanBeChosen) {
  const os::Output chosen = shell(R"sh(mkdir -p "Render Doc/bin"
    ln -s "$(command -v qrenderdoc)" "Render Doc/bin"
    SHADERPROBE_RENDERDOC=/none shaderprobe info --json --renderdoc "Render Doc")sh");
  const Json info = Json::parse(chosen.out);
  EXPECT_EQ(info["renderdoc"]["host"], (work / "Render Doc/bin/qrenderdoc").string());
  EXPECT_EQ(info["renderdoc"]["in_qrenderdoc"], true);
  EXPECT_EQ(info["layer"]["loads"], true);
  EXPECT_THAT(shell("SHADERPROBE_RENDERDOC='Render Doc' shaderprobe info").out,
              HasSubstr("Render Doc/bin/qrenderdoc"));

  const os::Output missing = shell("shaderprobe events \"$capture\" --renderdoc nowhere");
  EXPECT_EQ(missing.status.code, 2);
  EXPECT_THAT(missing.err, HasSubstr("there is no RenderDoc at nowhere"));
  expect_only({"Render Doc"});
}

TEST_F(Places, QrenderdocIsFoundWhereNoPythonHasTheModule) {
  // In qrenderdoc the module is built in, so this hides only the one on disk.
  work.write("site/renderdoc.py", "raise ImportError('there is none')");
  const os::Output run = shell("shaderprobe info --json", {{"PYTHONPATH", work / "site"},
                                                           {"SHADERPROBE_PYTHON", std::nullopt}});
  EXPECT_EQ(Json::parse(run.out)["renderdoc"]["in_qrenderdoc"], true) << run.out;
}

}  // namespace
}  // namespace shaderprobe::test
