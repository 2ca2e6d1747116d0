#include <gmock/gmock.h>

#include <QApplication>
#include <QDockWidget>
#include <QMenu>
#include <QPushButton>
#include <QTest>
#include <QTimer>
#include <QToolButton>
#include <csignal>

#include "replay/os/files.h"
#include "tests/qt_extension/driver.h"
#include "tests/support/workers.h"

namespace shaderprobe::test {
namespace {

using testing::HasSubstr;

class Window : public testing::Test {
 protected:
  /// Presses keys that open a file dialog, and answers it.
  static void answer_dialog(Driver& ui, const char* keys, const std::filesystem::path& file) {
    QTimer::singleShot(0, [&] {
      QWidget* dialog = QApplication::activeModalWidget();
      QWidget* name = dialog->findChild<QWidget*>("fileNameEdit");
      name->setProperty("text", QString::fromStdString(file));
      QTest::keyClick(name, Qt::Key_Return);
    });
    ui.press(keys);
    ui.panel().activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&ui.panel()));
  }

  /// What the panel shows for pixel 3,1 of looping_shader, with its heatmap of invocations.
  static void expect_results(Driver& ui) {
    EXPECT_EQ(ui.note(11), "sum = 12");
    EXPECT_EQ(ui.row("functions", "twice")[4], "448");
    EXPECT_EQ(ui.source().hits().at(4), 448);
    EXPECT_THAT(ui.row("state", "viewport")[1], testing::StartsWith("8x8"));
    ui.hover_cell(2, 2);
    EXPECT_EQ(ui.text("readout"), "2,2   1 invocations   {12, 2, 2, 1}");
    ui.press("Shift+F10");
    // Newer glslangs give the closing brace a line too.
    EXPECT_THAT(ui.source().current(), testing::AnyOf(13, 14));
  }

  CapturingDevice device;
  Capture capture = capture_fragments(device, looping_shader());
};

TEST_F(Window, SavedResultsOpenWithoutTheCapture) {
  Driver ui;
  ui.open(capture.path, {.metric = Metric::Invocations});
  ui.click_cell(3, 1);
  const std::filesystem::path saved = device.folder() / "räume & more.json";
  answer_dialog(ui, "Ctrl+S", saved);
  answer_dialog(ui, "Ctrl+E", device.folder() / "heat.png");
  EXPECT_FALSE(QImage(QString::fromStdString(device.folder() / "heat.png")).isNull());
  std::filesystem::remove(capture.path);
  ui.panel().document().close();
  answer_dialog(ui, "Ctrl+O", saved);
  expect_results(ui);
  EXPECT_THAT(shaderprobe({"trace", saved}).out, HasSubstr("int sum = 12"));

  const std::string text = os::read_file(saved);
  for (const std::string& damaged :
       {text.substr(0, text.size() / 2), std::string("{}"),
        std::string(text).insert(text.find("\"texels\":\"") + 30, "AAAA")}) {
    ui.open(device.folder().write("damaged.json", damaged));
    EXPECT_THAT(ui.text("panel-banner"), HasSubstr("damaged.json cannot be opened"));
  }
}

TEST_F(Window, OpensFormat1AndWhatTheCommandsSave) {
  Driver ui;
  ui.open(sibling_program("results_format1.json"));
  expect_results(ui);
  ui.open(device.folder().write("profile.json", capture.profile().dump()));
  EXPECT_EQ(ui.row("functions", "twice")[4], "448");
  ui.open(device.folder().write("trace.json",
                                capture.trace({"--rect", "5,7,3,1", "--max-bytes", "1K"}).dump()));
  EXPECT_EQ(ui.note(8), "at = {7, 7}");
  EXPECT_THAT(ui.text("source-banner"), HasSubstr("cut short"));
}

TEST_F(Window, OpensTheResultsOfALiveRun) {
  Driver ui;
  const auto live = [&](Arguments command) {
    command.insert(command.end(),
                   {"--json", "--frame", "0", "--", sibling_program("live-test-program"), "draws"});
    return device.folder().write("live.json", shaderprobe(command).out);
  };
  ui.open(live({"trace", "--event", "1", "--pixel", "2,3"}));
  EXPECT_EQ(ui.note(5), "color = {2.5, 3.5, 0.25, 1}");
  ui.open(live({"profile", "--event", "1", "--stage", "vertex", "--stage", "fragment"}));
  EXPECT_EQ(ui.row("functions", "main")[4], "64");
  ui.choose("timed-shader", "vertex: cover.vert");
  EXPECT_EQ(ui.row("functions", "main")[4], "3");
  ui.open(live({"profile"}));
  ui.choose("event-order", "Costliest");
  EXPECT_EQ(ui.column("events").size(), 4);
  live({"heatmap", "--metric", "invocations", "-o", device.folder() / "heat.json"});
  ui.open(device.folder() / "heat.json");
  ui.hover_cell(3, 1);
  EXPECT_THAT(ui.text("readout"), testing::StartsWith("3,1   1 invocations"));
}

TEST_F(Window, ShowsAnOpenGlCaptureTheRightWayUp) {
  const std::filesystem::path file = device.folder() / "julia.rdc";
  ASSERT_TRUE(os::run({{sibling_program("shaderprobe-opengl-sample"), "-o", file}}).status.ok());
  Driver ui;
  ui.open(file);
  ui.click_cell(10, 10);
  // The top left corner is at (-1.6, 0.9), and a pixel is 0.005 wide. The picture is shown smaller
  // than it is, so a click may land on a neighbour.
  EXPECT_THAT(ui.variable("point"), testing::ContainsRegex(R"(-1\.5[45].*, 0\.8[45])"));
  EXPECT_EQ(ui.row("functions", "escape")[4], "230K");
  EXPECT_EQ(ui.row("state", "limit")[1], "200");
}

TEST_F(Window, ALossOfFidelityShowsAboveTheSource) {
  Json trace = capture.trace({"--pixel", "1,1"});
  trace["fidelity"]["identical"] = false;
  Driver ui;
  ui.open(device.folder().write("trace.json", trace.dump()));
  EXPECT_THAT(ui.text("source-banner"), HasSubstr("The probes changed the outputs"));

  // It takes one line until it is opened, and the timings do not repeat it.
  (trace["profile"] = capture.profile())["fidelity"] = trace["fidelity"];
  trace["warnings"] = {std::string(300, 'w'), "and another"};
  ui.open(device.folder().write("both.json", trace.dump()));
  ui.bring_to_front(ui.widget("functions"));
  EXPECT_EQ(ui.text("timings-banner"), "");
  QWidget& banner = ui.widget("source-banner");
  const int line = ui.panel().fontMetrics().height();
  EXPECT_LT(banner.height(), 2 * line);
  ui.click(*banner.findChild<QToolButton*>(), {5, 5});
  ui.bring_to_front(banner);
  EXPECT_GT(banner.height(), 3 * line);
}

TEST_F(Window, ExportsThePictureAtItsOwnSize) {
  Driver ui;
  ui.open(capture.path);
  answer_dialog(ui, "Ctrl+E", device.folder() / "picture");
  const QImage image(QString::fromStdString(device.folder() / "picture.png"));
  ASSERT_EQ(image.size(), QSize(8, 8));
  EXPECT_EQ(image.pixel(1, 0), qRgb(0, 255, 0));
}

TEST_F(Window, RemembersItsLayoutThemeAndFiles) {
  const ui::PanelOptions options{.settings_file =
                                     QString::fromStdString(device.folder() / "panel.ini")};
  {
    Driver ui(options);
    ui.open(capture.path);
    ui.widget<QAction>("Dark").trigger();
    ui.widget<QDockWidget>("state-view").toggleViewAction()->trigger();
    ui.panel().close();
    ui::apply_theme(ui::Theme::Light);
  }
  Driver ui(options);
  // Qt 6 fits the restored window to the screen, and a narrow one has a layout of its own.
  ui.panel().resize(1600, 900);
  ui.wait();
  EXPECT_TRUE(ui::is_dark());
  EXPECT_TRUE(ui.widget("state-view").isHidden());
  auto& recent = ui.widget<QMenu>("recent");
  recent.popup({});
  recent.setActiveAction(recent.actions().at(0));
  QTest::keyClick(&recent, Qt::Key_Return);
  ui.wait();
  EXPECT_EQ(ui.row("functions", "twice")[4], "448");
  ui.widget<QAction>("Reset Layout").trigger();
  EXPECT_FALSE(ui.widget("state-view").isHidden());
}

TEST_F(Window, SaysThatTheWorkerCrashedAndGoesOn) {
  setenv("TEST_MARK", device.folder().path().c_str(), 1);
  Driver ui;
  ui.open(capture.path);
  const std::vector<int> workers = marked_workers(device.folder().path());
  ASSERT_EQ(workers.size(), 1);
  kill(workers[0], SIGKILL);
  ui.click_cell(1, 1);
  EXPECT_THAT(ui.text("panel-banner"), HasSubstr("The replay worker crashed"));
  ui.click_cell(3, 1);
  EXPECT_EQ(ui.note(11), "sum = 12");
  EXPECT_EQ(ui.text("panel-banner"), "");
  unsetenv("TEST_MARK");
}

TEST_F(Window, AReplayThatHangsLeavesItUsableAndCanBeCancelled) {
  setenv("TEST_MARK", device.folder().path().c_str(), 1);
  Driver ui;
  ui.open(capture.path);
  kill(marked_workers(device.folder().path()).at(0), SIGSTOP);
  QTest::mouseClick(&ui.canvas(), Qt::LeftButton, {}, ui.canvas().centre_of({3, 1}));
  ui.wait_until([&] { return ui.widget("cancel").isVisible(); });
  EXPECT_THAT(ui.text("status"), HasSubstr("Replaying event"));
  ui.hover_cell(1, 1);
  EXPECT_EQ(ui.text("readout"), "1,1   {2, 1, 1, 1}");
  ui.click("cancel");
  EXPECT_EQ(ui.text("why-banner"), "Cancelled.");
  ui.click(*ui.widget("panel-banner").findChild<QPushButton*>(), {5, 5});
  EXPECT_EQ(ui.note(11), "sum = 12");
  unsetenv("TEST_MARK");
}

}  // namespace
}  // namespace shaderprobe::test
