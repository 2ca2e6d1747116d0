#include <gmock/gmock.h>

#include <QHeaderView>
#include <QPushButton>
#include <QTest>
#include <QTreeView>

#include "qt_extension/views/flame_graph.h"
#include "tests/qt_extension/driver.h"
#include "tests/replay/tiles.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Frame : public testing::Test {
 protected:
  CapturingDevice device;
  Driver ui;
};

TEST_F(Frame, TheSampleHasMarkersCostsAndState) {
  const std::filesystem::path file = device.folder() / "scene.rdc";
  ASSERT_TRUE(os::run({{sibling_program("shaderprobe-sample"), "-o", file, "--size", "64x36"}})
                  .status.ok());
  ui.open(file);
  ui.type("event-filter", "SKY", false);
  const Texts shown = ui.column("events");
  ASSERT_THAT(shown, ElementsAre(testing::EndsWith("World"), testing::EndsWith("Sky"),
                                 testing::EndsWith("Draw()")));
  const Texts costs = ui.column("events", 1);
  EXPECT_NE(costs[2], "");
  EXPECT_EQ(costs[1], costs[2]) << "a marker adds up what it holds";
  ui.click_row("events", shown[2]);
  EXPECT_THAT(ui.row("state", "viewport")[1], testing::StartsWith("64x36 at 0,0"));
  EXPECT_THAT(ui.row("state", "fragment shader")[1], HasSubstr("sky.frag"));
  EXPECT_EQ(ui.row("state", "cloudCover")[1], "0.45");  // As in constants.h.
  EXPECT_THAT(ui.source().toPlainText().toStdString(), HasSubstr("marchClouds"));
  ui.choose("targets", "Depth");
  ui.hover_cell(32, 0);
  EXPECT_EQ(ui.text("readout"), "32,0   {1}");
}

TEST_F(Frame, APixelThatTheDrawMissesLeadsToTheDrawThatCoversIt) {
  const Capture capture = Tiles::capture(device, {51, 34, 0});  // 4x4, 3x3 and 1x1.
  ui.open(capture.path, {.event = capture.events[2]});
  ui.hover_cell(2, 2);
  EXPECT_EQ(ui.text("readout"), "2,2   {34, 0, 0, 1}");
  ui.click_cell(2, 2);
  EXPECT_THAT(ui.text("source-banner"), HasSubstr("does not cover pixel 2,2"));
  ui.click(*ui.widget("source-banner").findChild<QPushButton*>(), {5, 5});
  EXPECT_EQ(ui.variable("color"), "{34, 0, 0, 1}");
  ui.bring_to_front(ui.widget("events"));
  ui.widget("events").setFocus();
  ui.press("Up");
  EXPECT_EQ(ui.variable("color"), "{51, 0, 0, 1}");

  ui.click_row("events", std::to_string(capture.events[2]));
  ui.choose("metric", "Invocations");
  ui.choose("heat-scope", "All draws");
  ui.hover_cell(1, 1);
  EXPECT_EQ(ui.text("readout"), "1,1   2 invocations   {34, 0, 0, 1}");
  ui.click("hottest");
  EXPECT_EQ(ui.text("pixel"), "0,0");
}

TEST_F(Frame, TheHeatmapHasARangeAnOpacityAndAHottestPixel) {
  ui.open(capture_fragments(device, looping_shader()).path);
  ui.choose("metric", "Instructions");
  EXPECT_EQ(ui.widget("legend").accessibleName(), "instructions per pixel");
  const auto color_at = [&](int x, int y) {
    return ui.canvas().grab().toImage().pixel(ui.canvas().centre_of({x, y}));
  };
  QTest::keyClick(&ui.widget("opacity"), Qt::Key_End);
  EXPECT_EQ(color_at(7, 7), qRgb(253, 231, 37));  // The ends of viridis.
  EXPECT_EQ(color_at(0, 0), qRgb(68, 1, 84));
  ui.type("range-low", "0", false);
  ui.type("range-high", "1", false);
  EXPECT_EQ(color_at(0, 0), qRgb(253, 231, 37));
  QTest::keyClick(&ui.widget("opacity"), Qt::Key_Home);
  EXPECT_EQ(color_at(0, 1), qRgb(0, 0, 255));
  ui.click("hottest");
  EXPECT_EQ(ui.variable("color"), "{182, 7, 7, 1}");
}

TEST_F(Frame, ZoomAndPanKeepThePixelUnderTheCursor) {
  ui.open(capture_fragments(device, looping_shader()).path);
  ui::ImageCanvas& canvas = ui.canvas();
  const QPoint start = canvas.centre_of({5, 2});
  const double zoom = canvas.zoom();
  QWheelEvent wheel(start, start, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&canvas, &wheel);
  EXPECT_DOUBLE_EQ(canvas.zoom(), 2 * zoom);
  const QPointF end = start + QPoint(-90, 70);
  QTest::mousePress(&canvas, Qt::LeftButton, {}, start);
  QMouseEvent drag(QEvent::MouseMove, end, end, Qt::NoButton, Qt::LeftButton, {});
  QCoreApplication::sendEvent(&canvas, &drag);
  QTest::mouseRelease(&canvas, Qt::LeftButton, {}, end.toPoint());
  EXPECT_EQ(ui.text("pixel"), "") << "a drag picks nothing";
  ui.click(canvas, end.toPoint());
  EXPECT_EQ(ui.text("pixel"), "5,2");
  ui.click("fit");
  EXPECT_DOUBLE_EQ(canvas.zoom(), zoom);
}

TEST_F(Frame, TimingsSortAndLeadToTheSource) {
  ui.open(capture_fragments(device, looping_shader()).path);
  // The sum of x + y over 8x8 pixels.
  EXPECT_EQ(ui.row("functions", "twice")[4], "448");
  EXPECT_EQ(ui.source().hits().at(4), 448);
  EXPECT_EQ(ui.source().hits().at(13), 64);
  ui.bring_to_front(ui.widget("functions"));
  QHeaderView& header = *ui.widget<QTreeView>("functions").header();
  const QPoint calls(header.sectionViewportPosition(4) + 15, 5);
  ui.click(*header.viewport(), calls);
  EXPECT_THAT(ui.column("functions"), ElementsAre("main", "twice"));
  ui.click(*header.viewport(), calls);
  EXPECT_THAT(ui.column("functions"), ElementsAre("twice", "main"));
  ui.click_row("functions", "twice");
  EXPECT_EQ(ui.source().cursor_line(), 3);

  auto& flames = ui.widget<ui::FlameGraph>("flames");
  ASSERT_EQ(flames.boxes().size(), 3);
  const QPoint loop = flames.boxes()[1].center().toPoint();
  EXPECT_THAT(Driver::tooltip(flames, loop), testing::StartsWith("loop at line 10"));
  ui.click(flames, loop);
  EXPECT_EQ(ui.source().cursor_line(), 10);
  QTest::mouseDClick(&flames, Qt::LeftButton, {}, loop);
  EXPECT_EQ(flames.boxes()[1].width(), flames.width());

  ui.click_cell(2, 3);
  ui.click("time-selection");
  EXPECT_EQ(ui.row("functions", "twice")[4], "5");
}

TEST_F(Frame, OtherStagesHaveTheirOwnSelectors) {
  ui.open(Tiles::capture(device, {17}).path);
  ui.choose("stage", "Vertex");
  EXPECT_FALSE(ui.widget("pixel").isVisible());
  ui.type("vertex", "3");
  EXPECT_EQ(ui.text("headline"), "Vertex 3, instance 17");
  EXPECT_EQ(ui.variable("corner"), "{1, 1}");
  ui.click_cell(2, 17);
  EXPECT_EQ(ui.variable("corner"), "{0, 1}");

  // A row of 1,000 threads is wrapped at 128.
  ui.open(capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
    layout(local_size_x = 10) in;
    shared uint kept;
    void main() {
      uint square = gl_GlobalInvocationID.x * gl_GlobalInvocationID.x;
      kept = square;
    })")}},
                           100)
              .path);
  ui.click_cell(4, 2);
  EXPECT_EQ(ui.text("thread"), "260,0,0");
  EXPECT_EQ(ui.variable("square"), "67600");
}

TEST_F(Frame, WideIntegersAreExactAndMarkupStaysText) {
  const gpu::Image target(device,
                          {VK_FORMAT_R32_UINT, 4, 4, 1, VK_SAMPLE_COUNT_1_BIT, "<b>&ids</b>"});
  const gpu::Pass pass(device, {.colors = {target}});
  const gpu::Pipeline pipeline(pass, {.vertex = {fullscreen_vertex_shader()},
                                      .fragment = {compile_glsl("a.frag", R"(#version 450
    layout(location = 0) out uint id;
    void main() { id = 4000000001u; })",
                                                                {})}});
  ui.open(
      device.capture([&](VkCommandBuffer cmd) { pass.run(cmd, [&] { pipeline.draw(cmd, 3); }); }));
  ui.click_cell(1, 1);
  EXPECT_EQ(ui.text("readout"), "1,1   {4000000001}");
  EXPECT_THAT(ui.text("headline"), HasSubstr("[decompiled]"));
  auto& state = ui.widget<QAbstractItemView>("state");
  ui.bring_to_front(state);
  const QPoint cell =
      state.visualRect(ui.index_of("state", "target 0").siblingAtColumn(1)).center();
  EXPECT_THAT(Driver::tooltip(*state.viewport(), cell), testing::StartsWith("<b>&ids</b>"));
}

}  // namespace
}  // namespace shaderprobe::test
