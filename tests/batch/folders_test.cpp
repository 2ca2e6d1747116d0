// What a batch reads from its input folders, and what it leaves alone in its output folder.

#include "tests/batch/batching.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

TEST_F(Batch, LinkedFoldersAreMeasuredOnce) {
  put("elsewhere/a.rdc");
  ASSERT_EQ(shell("mkdir in; ln -s ../elsewhere in/levels; ln -s . in/circle").status, 0);
  EXPECT_EQ(column(batch("in -o out", 0)["captures"], "name"), Json({"levels/a.rdc"}));
}

TEST_F(Batch, AFolderWithTheUsersFilesIsRefusedBeforeAnythingIsWritten) {
  put("in/a.rdc");
  for (const std::string name : {"index.html", "run.json", "captures/0123456789abcdef.json"}) {
    work.write("site/" + name, "mine");
    const test::Run run = shell("shaderprobe batch in -o site");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(name));
    EXPECT_EQ(shell("find site -type f -exec cat {} +; rm -r site").out, "mine");
  }
}

TEST_F(Batch, ARunThatCannotReplayLeavesAGoodBaseline) {
  put("in/a.rdc");
  batch("in -o base", 0);
  ASSERT_EQ(shell("cp -r base kept").status, 0);
  for (const std::string broken : {"SHADERPROBE_RENDERDOC=/none", "VK_DRIVER_FILES=/none.json"}) {
    EXPECT_NE(shell(broken + " shaderprobe batch in -o base --force").status, 0);
    EXPECT_EQ(shell("diff -r base kept").out, "") << broken;
  }
}

TEST_F(Batch, NamesThatAreNotUtf8GiveSoundReportsAndCommands) {
  for (const int passes : {10, 20}) {
    const gpu::Pass pass(device, {.colors = {gpu::Image(device, {.name = "Sc\xE8ne"})}});
    const gpu::Pipeline pipeline(
        pass, {.vertex = {fullscreen_vertex_shader()}, .fragment = {shader(passes)}});
    work.write(std::to_string(passes) + "/caf\xE9.rdc",
               os::read_file(device.capture([&](VkCommandBuffer cmd) {
                 const gpu::Marker marker(cmd, "a\xFF \xEF\xBF\xBF \x1B[2J");
                 pass.run(cmd, [&] { pipeline.draw(cmd, 3); });
               })));
  }
  batch("10 -o base", 0);
  const Json regression = batch("20 -o out --baseline base", 1)["captures"][0]["regressions"][0];
  EXPECT_THAT(shell(regression["command"]).out, HasSubstr("blur"));
  EXPECT_EQ(shell("python3 -c \"import xml.etree.ElementTree as E; E.parse('out/junit.xml')\"").err,
            "");
  EXPECT_THAT(shell("shaderprobe events 20/*").out, HasSubstr("Sc\\xe8ne"));
}

}  // namespace
}  // namespace shaderprobe::test
