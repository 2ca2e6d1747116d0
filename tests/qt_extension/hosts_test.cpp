// The two programs that hold the panel, each run as a user would run it.

#include <gmock/gmock.h>

#include "replay/os/descriptor.h"
#include "replay/os/files.h"
#include "tests/qt_extension/driver.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Hosts : public testing::Test {
 protected:
  Json settings() const { return Json::parse(os::read_file(data / "qrenderdoc/UI.config")); }

  CapturingDevice device;
  Capture capture = capture_fragments(device, looping_shader());
  TempFolder data;
  Environment environment = {{"XDG_DATA_HOME", data.path()},
                             {"XDG_CONFIG_HOME", data.path()},
                             {"QT_QPA_PLATFORM", std::nullopt},
                             {"WAYLAND_DISPLAY", std::nullopt},
                             {"DISPLAY", std::nullopt}};
};

TEST_F(Hosts, AScreenshotWaitsForTheResultsAndNeedsNoDisplay) {
  const std::string file = data / "panel.png";
  environment["QT_SCALE_FACTOR"] = "2";
  const test::Run run = shaderprobe(capture.on("ui", 0,
                                               {"--pixel", "3,1", "--metric", "instructions",
                                                "--size", "1200x700", "--screenshot", file}),
                                    environment);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.err, "");
  const QImage image(QString::fromStdString(file));
  ASSERT_EQ(image.size(), QSize(2400, 1400));
  // The arrow at the current line, and a loop in the flame graph, which is the last to arrive.
  for (const QRgb color : {qRgb(0x1A, 0x8F, 0x3C), qRgb(0xC9, 0xD3, 0xDF)}) {
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    EXPECT_GT(std::count(pixels, pixels + image.width() * image.height(), color), 20);
  }
}

TEST_F(Hosts, BadInputGetsTheStatusOfTheOtherCommands) {
  const auto expect = [&](const Arguments& arguments, const std::string& words) {
    const test::Run run = shaderprobe(arguments, environment);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(words));
  };
  const std::string file = data / "panel.png";
  expect({"ui", capture.path}, "there is no display");
  expect({"ui", data / "none.rdc", "--screenshot", file}, "No such file");
  expect({"ui", data.write("bad.rdc", "text"), "--screenshot", file}, "not a RenderDoc capture");
  expect({"ui", capture.path, "--event", "9999", "--screenshot", file}, "9999 does not exist");
  expect(capture.on("ui", 0, {"--pixel", "9,9", "--screenshot", file}), "outside the 8x8");
  expect({"ui", "--show", "nothing", "--screenshot", file}, "the views are events");
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Hosts, InstallingTheExtensionKeepsTheOtherSettings) {
  const Json before = {
      {"rdocConfigData", 1}, {"AlwaysLoad_Extensions", {"other"}}, {"Font_Size", 11}};
  data.write("qrenderdoc/UI.config", before.dump());
  for (int twice = 0; twice < 2; ++twice)
    ASSERT_EQ(shaderprobe({"extension", "install"}, environment).status, 0);
  EXPECT_EQ(settings()["AlwaysLoad_Extensions"], Json({"other", "shaderprobe"}));
  ASSERT_EQ(shaderprobe({"extension", "uninstall"}, environment).status, 0);
  EXPECT_EQ(settings(), before);
  EXPECT_TRUE(std::filesystem::is_empty(data / "qrenderdoc/extensions"));
  data.write("qrenderdoc/UI.config", "{broken");
  EXPECT_EQ(shaderprobe({"extension", "install"}, environment).status, 2);
  EXPECT_EQ(os::read_file(data / "qrenderdoc/UI.config"), "{broken");
}

TEST_F(Hosts, ThePanelDocksInQRenderDocAndFollowsIt) {
  const gpu::Pass pass(device,
                       {.colors = {gpu::Image(device, {VK_FORMAT_R32G32B32A32_SFLOAT, 8, 8})}});
  const auto pipeline = [&](int alpha) {
    return gpu::Pipeline(
        pass, {.vertex = {fullscreen_vertex_shader()}, .fragment = {looping_shader(alpha)}});
  };
  const gpu::Pipeline first = pipeline(5), second = pipeline(6);
  const Capture two_draws(device.capture([&](VkCommandBuffer cmd) {
    pass.run(cmd, [&] {
      first.draw(cmd, 3);
      second.draw(cmd, 3);
    });
  }));
  data.write("qrenderdoc/UI.config", R"({"rdocConfigData": 1, "Analytics_TotalOptOut": true,
      "CheckUpdate_AllowChecks": false, "Tips_HasSeenFirst": true})");
  ASSERT_EQ(shaderprobe({"extension", "install"}, environment).status, 0);
  environment["TEST_PLAN"] = Json({{"events", two_draws.events},
                                   {"second", capture.path},
                                   {"second_event", capture.events[0]},
                                   {"output", data / "seen.json"}})
                                 .dump();
  const os::Output run =
      os::run({{"timeout", "300", "xvfb-run", "-a", "-s", "-screen 0 1920x1080x24",
                sibling_program("shaderprobe"), "extension", "run", "--", "--ui-python",
                sibling_program("in_qrenderdoc.py"), two_draws.path},
               environment});
  ASSERT_TRUE(run.status.ok()) << run.status.describe() << run.out << run.err;
  const Json seen = Json::parse(os::read_file(data / "seen.json"));

  EXPECT_EQ(seen["opening"]["cause"], two_draws.events[1]) << "a pick before any draw is chosen";
  EXPECT_EQ(seen["opening"]["variables"]["color"], "{90, 5, 5, 6}");
  EXPECT_EQ(seen["picked"]["headline"], "Fragment at pixel 3,1, primitive 0");
  EXPECT_EQ(seen["picked"]["variables"]["color"], "{12, 3, 1, 5}");
  EXPECT_EQ(seen["next_event"]["variables"]["color"], "{12, 3, 1, 6}");
  EXPECT_EQ(seen["stepped"]["variables"]["sum"], "0") << "the loop is still to come";
  EXPECT_EQ(seen["renderdoc_pixel"], Json({6, 2})) << "typed into the panel";
  EXPECT_EQ(seen["renderdoc_event"], two_draws.events[0]) << "chosen in the panel";
  for (const char* moment : {"small", "large"}) {
    EXPECT_EQ(seen[moment]["panel"], seen[moment]["dock"]);
    EXPECT_EQ(seen[moment]["top_level"], seen["main_window"]);
  }
  EXPECT_GT(seen["large"]["panel"][1], seen["small"]["panel"][1]);
  EXPECT_EQ(seen["vertex"]["headline"], "Vertex 2, instance 0");
  EXPECT_EQ(seen["second"]["variables"]["color"], "{182, 7, 7, 1}");
  EXPECT_EQ(seen["second"]["embedded"], true);
  EXPECT_EQ(seen["reopened"]["variables"]["color"], "{2, 1, 1, 1}");
}

TEST_F(Hosts, WhereItCannotBeEmbeddedThePanelFloats) {
  auto [ours, theirs] = os::Descriptor::channel();
  environment["QT_QPA_PLATFORM"] = "offscreen";
  os::Process panel(
      {{sibling_program("shaderprobe-ui"), "--hosted"}, environment, {{0, theirs.number()}}});
  theirs = {};
  ours.send("not json\n" + Json({{"window", 77}, {"report", true}}).dump() + "\n");
  std::string reply;
  while (!reply.ends_with('\n')) ASSERT_TRUE(ours.receive(reply, std::chrono::seconds(1)));
  EXPECT_EQ(Json::parse(reply)["report"]["embedded"], false);
  EXPECT_NE(Json::parse(reply)["report"]["window"], 0);
  ours = {};
  EXPECT_TRUE(panel.wait().ok());
}

}  // namespace
}  // namespace shaderprobe::test
