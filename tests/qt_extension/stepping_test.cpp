#include <gmock/gmock.h>

#include <QSlider>
#include <QTest>
#include <QTextBlock>

#include "tests/qt_extension/driver.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Pixel 3,1 of looping_shader: four passes, in which the sum becomes 0, 2, 6 and 12.
class Stepping : public testing::Test {
 protected:
  Stepping() {
    ui.open(capture_fragments(device, looping_shader()).path);
    ui.click_cell(3, 1);
  }

  uint32_t line_after(const char* keys) {
    ui.press(keys);
    return ui.source().current();
  }

  bool is_changed(const std::string& name) {
    return ui.index_of("variables", name).data(ui::TreeModel::kLookRole) ==
           static_cast<int>(ui::Row::Look::Changed);
  }

  CapturingDevice device;
  Driver ui;
};

TEST_F(Stepping, AClickShowsEachLinesValues) {
  EXPECT_EQ(ui.text("headline"), "Fragment at pixel 3,1, primitive 0");
  EXPECT_EQ(ui.text("source-banner"), "");
  EXPECT_EQ(ui.note(8), "at = {3, 1}");
  EXPECT_EQ(ui.note(4), "doubled = 6");
  EXPECT_EQ(ui.note(11), "sum = 12");
  EXPECT_EQ(ui.source().note(11).runs, "4/4");
  EXPECT_EQ(ui.note(13), "color = {12, 3, 1, 1}");
  EXPECT_THAT(ui.row("variables", "color"), ElementsAre("color", "{12, 3, 1, 1}", "vec4"));
  EXPECT_EQ(ui.variable(".x"), "12");
  // The keywords have colours.
  EXPECT_FALSE(ui.source().document()->findBlockByNumber(2).layout()->formats().isEmpty());

  QTextCursor word(ui.source().document()->findBlockByNumber(10));
  word.movePosition(QTextCursor::Right, QTextCursor::MoveAnchor, 5);
  const std::string hover =
      Driver::tooltip(*ui.source().viewport(), ui.source().cursorRect(word).center());
  EXPECT_THAT(hover, testing::StartsWith("int sum = 6"));
  EXPECT_THAT(hover, testing::EndsWith("int sum = 12"));

  ui.canvas().setFocus();
  ui.press("Right");
  EXPECT_EQ(ui.note(13), "color = {20, 4, 1, 1}");
}

TEST_F(Stepping, ACopyOfAnUnwrittenValueIsUnwrittenToo) {
  const Words shader = compile_glsl("copy.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() {
  vec2 pair;
  pair.y = 2.0;
  vec2 copy = pair;
  color = vec4(copy, 3.0, 4.0);
})");
  ui.open(capture_fragments(device, shader).path);
  ui.click_cell(3, 1);
  EXPECT_EQ(ui.note(6), "copy = {?, 2}");
  EXPECT_EQ(ui.note(7), "color = {?, 2, 3, 4}");
}

TEST_F(Stepping, KeysGoBothWays) {
  ui.press("Ctrl+Shift+F5");
  EXPECT_TRUE(ui.source().note(13).faint);
  EXPECT_EQ(line_after("F10"), 8);
  EXPECT_EQ(line_after("F10"), 9);
  EXPECT_TRUE(is_changed("at"));
  EXPECT_EQ(line_after("F10"), 10);
  EXPECT_FALSE(is_changed("at"));
  EXPECT_EQ(line_after("F10"), 11);
  EXPECT_EQ(line_after("F10"), 10);
  EXPECT_EQ(line_after("F10"), 11);
  EXPECT_EQ(line_after("F11"), 4);
  EXPECT_EQ(ui.variable("n"), "1");
  EXPECT_TRUE(ui.source().note(5).faint) << "its value is from the call before";
  EXPECT_THAT(ui.column("call-stack"), ElementsAre("twice", "main"));
  ui.click_row("call-stack", "main");
  EXPECT_EQ(ui.source().current(), 11);
  EXPECT_EQ(ui.variable("i"), "1");
  EXPECT_EQ(line_after("Shift+F11"), 10);
  EXPECT_EQ(ui.variable("sum"), "2");
  EXPECT_TRUE(is_changed("sum"));
  EXPECT_EQ(line_after("Ctrl+F11"), 5);
  EXPECT_EQ(line_after("Ctrl+Shift+F11"), 11);
  EXPECT_EQ(line_after("Shift+F10"), 10);
  EXPECT_EQ(ui.variable("sum"), "0");
  ui.click("Step Over");
  EXPECT_EQ(ui.source().current(), 11);

  QTest::keyClick(&ui.widget("timeline"), Qt::Key_End);
  EXPECT_EQ(ui.variable("sum"), "12");
}

TEST_F(Stepping, BreakpointsStayForTheNextPixel) {
  ui.click(*ui.source().findChild<QWidget*>("gutter"), {5, ui.source().area_of(5).top() + 4});
  EXPECT_EQ(line_after("Shift+F5"), 5);
  EXPECT_EQ(ui.variable("doubled"), "6");
  ui.press("Shift+F5");
  EXPECT_EQ(ui.variable("doubled"), "4");
  ui.press("F5");
  EXPECT_EQ(ui.variable("doubled"), "6");

  ui.click_cell(7, 7);
  ui.press("Shift+F5");
  EXPECT_EQ(ui.variable("doubled"), "26");
  ui.press("F9");
  ui.press("F5");
  EXPECT_EQ(ui.variable("color"), "{182, 7, 7, 1}");
}

TEST_F(Stepping, ALoopShowsItsValuesByPass) {
  ui.click_line(11);
  EXPECT_THAT(ui.text("loop-caption"), testing::StartsWith("Line 10: for"));
  const QAbstractItemModel& model = *ui.widget<QAbstractItemView>("loop").model();
  ASSERT_EQ(model.headerData(0, Qt::Horizontal), "i");
  EXPECT_THAT(ui.column("loop", 0), ElementsAre("0", "1", "2", "3", "4"));
  ASSERT_EQ(model.headerData(1, Qt::Horizontal), "sum");
  EXPECT_THAT(ui.column("loop", 1), ElementsAre("0", "2", "6", "12", ""));
  ui.click_row("loop", "2");
  EXPECT_EQ(ui.variable("i"), "2");
  EXPECT_EQ(ui.variable("sum"), "2");
}

TEST_F(Stepping, SearchesTheSourceAndTheValues) {
  ui.type("search", "DOUBLED", false);
  EXPECT_EQ(ui.source().cursor_line(), 4);
  ui.press("F3");
  EXPECT_EQ(ui.source().cursor_line(), 5);
  ui.type("step-search", "sum = 6");
  ui.wait_until([&] { return ui.text("step-search-outcome").empty(); });
  EXPECT_EQ(ui.variable("i"), "2");
  ui.type("step-search", "nan");
  ui.wait_until([&] { return ui.text("step-search-outcome") == "Not found"; });
}

TEST_F(Stepping, ListsSeveralInvocations) {
  ui.type("pixel", "1,2,2,1");
  EXPECT_THAT(ui.column("invocations"), ElementsAre("fragment at pixel 1,2, primitive 0",
                                                    "fragment at pixel 2,2, primitive 0"));
  ui.click_row("invocations", "fragment at pixel 1,2, primitive 0");
  EXPECT_EQ(ui.variable("color"), "{6, 1, 2, 1}");

  ui.type("pixel", "", false);
  ui.type("when", "sum > 160");
  EXPECT_THAT(ui.column("invocations"), ElementsAre("fragment at pixel 7,7, primitive 0"));
  ui.type("pixel", "x");
  EXPECT_THAT(ui.text("panel-banner"), HasSubstr("takes X,Y"));
  ui.type("pixel", "8,0");
  EXPECT_THAT(ui.text("source-banner"), HasSubstr("outside the 8x8 target"));
  EXPECT_THAT(ui.column("variables"), testing::IsEmpty());
}

TEST(Ending, TheLastLineIsTheCallersWhenItEndsInACall) {
  CapturingDevice device;
  Driver ui;
  ui.open(capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
float one() { return 1.0; }
void main() { color = vec4(one()); })"))
              .path);
  ui.click_cell(0, 0);
  EXPECT_THAT(ui.row("call-stack", "main"), ElementsAre("main", "4"));
}

TEST(Loops, AnInnerLoopIsShownForOnePassOfTheOuter) {
  CapturingDevice device;
  Driver ui;
  const Capture capture = capture_dispatch(device, {{compile_glsl("a.comp", R"(#version 450
shared int kept;
void main() {
  int total = 0;
  for (int a = 1; a <= 3; a++) {
    for (int b = 0; b < a; b++) {
      total += 10 * a +
               b;
    }
    total += 100;
  }
  kept = total;
})")}});
  ui.open(capture.path, {.selection = Selection{.thread = Selection::Id{}}});
  ui.click_line(7);
  EXPECT_THAT(ui.column("loop", 1), ElementsAre("281", "312", "344", ""));
  ui.click_line(10);
  EXPECT_THAT(ui.column("loop", 0), ElementsAre("1", "2", "3", "4"));
  EXPECT_THAT(ui.column("loop", 2), ElementsAre("110", "251", "444", ""));
}

}  // namespace
}  // namespace shaderprobe::test
