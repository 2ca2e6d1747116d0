#include "tests/batch/batching.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Batch, ShardsThroughGnuParallelMergeToASingleRun) {
  for (const int passes : {1, 2, 3}) put(fmt::format("in/{}.rdc", passes), passes);
  const Json single = batch("in -o single", 0);
  const test::Run merged = shell(
      "HOME=$PWD parallel shaderprobe batch in --no-timing --shard {}/2 -o part{} ::: 1 2 >&2; "
      "shaderprobe merge part1 part2 -o merged --json");
  ASSERT_EQ(merged.status, 0) << merged.err;
  EXPECT_EQ(merged.json(), single);
  EXPECT_EQ(shell("shaderprobe merge part1 -o half").status, 2);
}

TEST_F(Batch, AKilledRunKeepsWhatItFinished) {
  for (const int passes : {1, 2, 3, 4}) put(fmt::format("in/{}.rdc", passes), passes);
  shell(
      "shaderprobe batch in --no-timing -o out 2> log & "
      "until grep -qs replayed log || ! kill -0 $!; do sleep 0.02; done; kill -9 $!");
  EXPECT_FALSE(std::filesystem::exists(work / "out/results.json"));
  const test::Run resumed = shell("shaderprobe batch in --no-timing -o out --resume --json");
  EXPECT_THAT(resumed.err, HasSubstr("1.rdc: unchanged"));
  EXPECT_THAT(resumed.err, HasSubstr("4.rdc: replayed"));
  EXPECT_EQ(resumed.json(), batch("in -o whole --jobs 2", 0));
}

TEST_F(Batch, ADamagedCaptureIsAnErrorEntryAndItsNameStaysText) {
  const std::string name = "a <b> \"é\" & 'c'.rdc";
  work.write("in/" + name, "no capture");
  put("in/z.rdc");
  const Json captures = batch("in -o out", 3)["captures"];
  EXPECT_EQ(column(captures, "status"), R"(["error", "ok"])"_j);
  EXPECT_EQ(captures[0]["name"], name);
  EXPECT_EQ(shell("PYTHONUTF8=1 python3 -c \"import xml.etree.ElementTree as E; "
                  "print(E.parse('out/junit.xml').find('.//testcase').get('name'))\"")
                .out,
            name + "\n");
  for (const char* report : {"out/index.html", "out/summary.md"})
    EXPECT_THAT(os::read_file(work / report), HasSubstr("a &lt;b&gt; ")) << report;
  EXPECT_THAT(os::read_file(work / "out/index.html"), Not(HasSubstr("a <b>")));
}

TEST_F(Batch, MembersNeverLeaveTheWorkFolderAndLargeOnesAreRefused) {
  put("good.rdc");
  work.write("pack.py", R"(import os, tarfile, zipfile
with zipfile.ZipFile("in/a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for name in ("../../up.rdc", os.path.abspath("absolute.rdc"), "é good.rdc"):
        archive.writestr(name, open("good.rdc", "rb").read())
    archive.writestr("large.rdc", bytes(20 << 20))
with tarfile.open("in/b.tar", "w") as archive:
    link = tarfile.TarInfo("link.rdc")
    link.type, link.linkname = tarfile.SYMTYPE, os.path.abspath("good.rdc")
    archive.addfile(link)
)");
  ASSERT_EQ(shell("mkdir in; python3 pack.py").status, 0);
  const Json captures = batch("in -o out --max-size 10M", 3)["captures"];
  EXPECT_EQ(work.names(), (Arguments{"good.rdc", "in", "out", "pack.py"}));
  EXPECT_EQ(shell("find . -name '*.rdc'").out, "./good.rdc\n");
  EXPECT_EQ(find(captures, "member", "é good.rdc")["status"], "ok");
  EXPECT_EQ(find(captures, "member", "link.rdc")["status"], "error");
  EXPECT_THAT(find(captures, "member", "large.rdc")["error"].get<std::string>(),
              HasSubstr("--max-size"));
}

TEST_F(Batch, AMovedInstallationRunsAndAnotherProjectLinksItsHook) {
  put("in/a.rdc");
  work.write("app/main.c",
             "#include <shaderprobe/capture.h>\n"
             "int main(void) { return (int)shaderprobe_current_frame(); }\n");
  work.write("app/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(app C CXX)
find_package(shaderprobe REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE shaderprobe::capture)
)");
  const test::Run run = shell(R"script(cmake --install "$2/.." --component cli --prefix first
mv first moved
moved/bin/shaderprobe batch in -o out
test -s moved/share/man/man1/shaderprobe.1* -a -s out/index.html
cmake -S app -B app/build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved"
cmake --build app/build
app/build/app
cc app/main.c $(PKG_CONFIG_PATH=$(find moved -name pkgconfig) pkg-config --cflags --libs shaderprobe-capture)
)script");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

}  // namespace
}  // namespace shaderprobe::test
