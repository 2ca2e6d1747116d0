#include <gmock/gmock.h>

#include <QTest>

#include "tests/qt_extension/driver.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Sweeps : public testing::Test {
 protected:
  QRgb color_at(int x, int y) {
    return ui.canvas().grab().toImage().pixel(ui.canvas().centre_of({x, y}));
  }

  void retype(int line, const QString& text) {
    auto& editor = ui.widget<ui::CodeEdit>("editor");
    editor.go_to(line);
    QTest::keyClick(&editor, Qt::Key_End, Qt::ShiftModifier);
    QTest::keyClicks(&editor, text);
    ui.click("apply");
  }

  CapturingDevice device;
  Driver ui;
};

const std::string kFaulty = R"(#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 color;
void main() {
  color = vec4(0, 0, 0, 1);
  for (int i = 0; i < 3; i++) {
    color.r += sqrt(floor(gl_FragCoord.x) - float(i));
    debugPrintfEXT("<b>pass</b> %d", i);
  }
})";

TEST_F(Sweeps, AFindingLeadsToItsStepAndItsMask) {
  ui.open(capture_fragments(device, compile_glsl("a.frag", kFaulty), 4, 2).path);
  ui.click("check");
  // Twice where x is 0 and once where it is 1, in two rows.
  EXPECT_THAT(ui.row("findings", "sqrt makes a NaN"),
              ElementsAre(testing::_, "a = -1, result = nan", "6", "7", testing::_));
  ui.click_row("findings", "sqrt makes a NaN");
  EXPECT_EQ(ui.text("pixel"), "0,0");
  EXPECT_EQ(ui.source().current(), 7);
  EXPECT_EQ(ui.variable("i"), "1");
  QTest::keyClick(&ui.widget("opacity"), Qt::Key_End);
  EXPECT_EQ(color_at(1, 1), qRgb(255, 0, 255));
  EXPECT_NE(color_at(2, 1), qRgb(255, 0, 255));

  // A fix clears it.
  ui.click("edit");
  retype(7, "color.r += sqrt(abs(floor(gl_FragCoord.x) - float(i)));");
  EXPECT_EQ(ui.text("check-summary"), "No findings in 1 event.");
}

TEST_F(Sweeps, AMessageLeadsToItsPassAndALogPointNeedsNoPrintf) {
  ui.open(capture_fragments(device, compile_glsl("a.frag", kFaulty), 4, 2).path);
  ui.click("collect");
  EXPECT_EQ(ui.text("message-count"), "24");
  ui.click_row("messages", "<b>pass</b> 2");
  EXPECT_EQ(ui.source().current(), 8);
  EXPECT_EQ(ui.variable("i"), "2");
  ui.click_line(5);
  ui.type("log-variables", "color.a, gl_FragCoord.x");
  EXPECT_EQ(ui.column("messages").at(3), "color.a = 1, gl_FragCoord.x = 3.5");

  ui.click("check");
  ui.click_row("variables", "i");
  const std::filesystem::path saved = device.folder() / "saved.json";
  ui.panel().document().save(saved);
  ui.wait();
  ui.open(saved);
  EXPECT_EQ(ui.text("message-count"), "8");
  EXPECT_EQ(ui.row("findings", "sqrt makes a NaN")[2], "6");
  ui.hover_cell(3, 1);
  EXPECT_THAT(ui.text("readout"), HasSubstr("i = 3"));
}

TEST_F(Sweeps, AClickOnAVariableShowsItAcrossThePicture) {
  ui.open(capture_fragments(device, looping_shader()).path);
  ui.click_cell(3, 1);
  ui.click_row("variables", "sum");
  EXPECT_EQ(ui.widget("legend").accessibleName(), "int sum after loop.frag:11");
  ui.hover_cell(4, 1);
  EXPECT_THAT(ui.text("readout"), HasSubstr("sum = 20"));
  EXPECT_EQ(color_at(7, 7), qRgb(253, 231, 37));
  ui.click("hottest");
  EXPECT_EQ(ui.text("pixel"), "7,7");
  ui.choose("metric", "No heatmap");
  EXPECT_EQ(color_at(0, 1), qRgb(0, 0, 255));
}

TEST_F(Sweeps, AnEditChangesThePictureAndTheCostUntilItIsReverted) {
  // Without debug info, it is the decompiled text that is edited.
  ui.open(capture_fragments(device, optimise(looping_shader(), {"--strip-debug"})).path);
  ui.click("edit");
  ui.click("apply");
  EXPECT_THAT(ui.text("edit-banner"), HasSubstr("0 of 64 pixels differ"));

  ui.open(capture_fragments(device, looping_shader()).path);
  ui.click_cell(3, 1);
  ui.click("edit");
  retype(4, "int doubled = n * factor;");
  EXPECT_THAT(ui.row("errors", "4")[1], HasSubstr("'factor' : undeclared identifier"));
  EXPECT_EQ(ui.variable("sum"), "12");
  retype(4, "int doubled = n * 3 + n;");
  // All but the three pixels with x + y < 2, whose sum is 0 either way.
  EXPECT_THAT(ui.text("edit-banner"),
              testing::ContainsRegex("instructions \\(\\+.*61 of 64 pixels differ"));
  EXPECT_EQ(ui.variable("sum"), "24");
  EXPECT_EQ(ui.text("readout"), "3,1   {24, 3, 1, 1}");
  ui.click("before");
  EXPECT_EQ(ui.text("readout"), "3,1   {12, 3, 1, 1}");
  ui.click("back");
  EXPECT_THAT(ui.text("source-banner"), HasSubstr("An edited shader"));
  ui.click("edit");
  ui.click("revert");
  EXPECT_EQ(ui.variable("sum"), "12");
  EXPECT_EQ(ui.text("source-banner"), "");
}

}  // namespace
}  // namespace shaderprobe::test
