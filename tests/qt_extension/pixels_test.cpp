#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <QTabBar>
#include <QTest>
#include <QTextBlock>

#include "qt_extension/views/layout.h"
#include "tests/compare/scenes.h"
#include "tests/qt_extension/driver.h"

namespace shaderprobe::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The box has {0.5, 0.25, 0, 1} at pixels 1,2 to 2,4, and the last pass doubles that.
class Pixels : public Scenes {
 protected:
  Texts steps() const { return ui.column("chain"); }

  void click_cell_of(const char* view, const std::string& row, int column) {
    auto& rows = ui.widget<QAbstractItemView>(view);
    ui.bring_to_front(rows);
    const QModelIndex cell = ui.index_of(view, row).siblingAtColumn(column);
    rows.scrollTo(cell);
    ui.click(*rows.viewport(), rows.visualRect(cell).center());
  }

  QRgb shown_at(int x, int y) { return ui.canvas().flattened().pixel(x, y); }
  std::string event(size_t index) const { return std::to_string(frame.events[index]); }

  Capture frame = draw({});
  Driver ui;
};

TEST_F(Pixels, TwoClicksLeadFromTheFinalImageToTheConstant) {
  for (const QSize size : {QSize(1600, 900), QSize(600, 800)}) {
    Driver fresh({.hosted = size.width() == 600});
    fresh.panel().resize(size);
    fresh.open(frame.path);
    EXPECT_THAT(fresh.text("targets"), testing::StartsWith("Final image"));
    fresh.click_cell(2, 4);
    EXPECT_THAT(fresh.column("chain"), ElementsAre(event(1) + "  cause", HasSubstr(event(2))));
    EXPECT_EQ(fresh.row("reads", "colour")[1], "{0.5, 0.25, 0, 1}");
    ASSERT_TRUE(ui::is_in_sight(fresh.widget("reads")));
    fresh.click_row("reads", "colour");
    EXPECT_THAT(fresh.source().textCursor().block().text().toStdString(), HasSubstr("colour"));
    EXPECT_EQ(fresh.text("readout"), "2,4   {1, 0.5, 0, 2}") << "the final image stays";
  }
}

TEST_F(Pixels, TheImageGrowsWithADock) {
  Driver docked({.hosted = true});
  docked.panel().resize(600, 600);
  docked.open(frame.path);
  const int before = docked.canvas().height();
  docked.panel().resize(600, 1200);
  EXPECT_TRUE(QTest::qWaitFor([&] { return docked.canvas().height() > before + 100; }));
}

TEST_F(Pixels, AStepOpensItsTraceAndAReadLeadsToItsWriterAndBack) {
  ui.open(frame.path);
  ui.click_cell(2, 4);
  ui.click_row("chain", "→ " + event(2));
  EXPECT_EQ(ui.variable("colour"), "{0.5, 0.25, 0, 1}");
  // Line 1 is the version, and line 8 reads the colour.
  EXPECT_TRUE(ui.source().dimmed().contains(1));
  EXPECT_FALSE(ui.source().dimmed().contains(8));

  click_cell_of("reads", "texelFetch(lit)", 4);
  EXPECT_THAT(steps(), ElementsAre(event(1) + "  cause"));
  EXPECT_THAT(ui.text("targets"), testing::StartsWith("Lit <b> after event"));
  ui.click("why-back");
  EXPECT_EQ(steps().size(), 2);
  EXPECT_THAT(ui.text("why-title"), testing::StartsWith("Event " + event(2)));

  const std::filesystem::path saved = device.folder() / "saved.json";
  ui.panel().document().save(saved);
  ui.wait();
  ui.open(saved);
  EXPECT_EQ(ui.row("reads", "colour")[1], "{0.5, 0.25, 0, 1}");
}

TEST_F(Pixels, HistoryListsTheWritesToTheOpenStepsTexel) {
  ui.open(frame.path);
  ui.click_cell(2, 4);
  ui.click_row("chain", event(1));
  ui.panel().show_view("history");
  ui.wait_until([&] { return ui.column("writes").size() == 3; });
  EXPECT_THAT(ui.column("writes", 1),
              ElementsAre("{0, 0, 0, 1}", "{0.25, 0.25, 0.25, 1}", "{0.5, 0.25, 0, 1}"));
  ui.click_row("writes", event(0));
  EXPECT_EQ(ui.variable("result"), "{0.25, 0.25, 0.25, 1}");
}

TEST_F(Pixels, AnInputCanBeViewedByChannelExposureAndGamma) {
  ui.open(frame.path);
  ui.choose("targets", "lit: Lit <b>");
  ui.hover_cell(2, 4);
  EXPECT_EQ(ui.text("readout"), "2,4   {0.5, 0.25, 0, 1}");
  EXPECT_EQ(shown_at(2, 4), qRgb(186, 136, 0));  // 255 * 0.5 ^ (1 / 2.2), and so on.
  ui.widget<QDoubleSpinBox>("gamma").setValue(1);
  ui.widget<QDoubleSpinBox>("exposure").setValue(-1);
  EXPECT_EQ(shown_at(2, 4), qRgb(64, 32, 0));
  ui.choose("channels", "G");
  EXPECT_EQ(shown_at(2, 4), qRgb(32, 32, 32));
}

TEST_F(Pixels, EventsAreGroupedByTargetAndSortByCost) {
  ui.open(frame.path);
  const QAbstractItemModel& rows = *ui.widget<QAbstractItemView>("events").model();
  const QModelIndex lit = rows.index(0, 0);
  EXPECT_THAT(lit.data().toString().toStdString(), testing::EndsWith("Lit <b>"));
  EXPECT_THAT(rows.index(1, 0).data().toString().toStdString(), testing::EndsWith("Screen"));
  const auto thumbnail = lit.data(Qt::DecorationRole).value<QImage>();
  ASSERT_FALSE(thumbnail.isNull());
  EXPECT_EQ(thumbnail.pixel(thumbnail.width() - 1, 0), qRgb(136, 136, 136));  // The floor.

  // The last pass has the longer shader, and the floor covers more than the box.
  ui.choose("event-order", "Costliest");
  EXPECT_THAT(ui.column("events", 3), ElementsAre("pass.frag", "paint.frag", "paint.frag"));
  EXPECT_THAT(ui.column("events")[1], testing::StartsWith(event(0)));
}

TEST_F(Pixels, AConstantIsEditedInPlaceUntilItIsReverted) {
  ui.open(frame.path, {.event = frame.events[2]});
  const auto type_gain = [&](const QString& value) {
    auto& state = ui.widget<QAbstractItemView>("state");
    ui.bring_to_front(state);
    state.edit(ui.index_of("state", "gain").siblingAtColumn(1));
    QLineEdit* field = state.findChildren<QLineEdit*>().back();
    field->setText(value);
    QTest::keyClick(field, Qt::Key_Return);
    QCoreApplication::processEvents();
    ui.wait();
    ui.hover_cell(2, 4);
  };
  type_gain("much");
  EXPECT_THAT(ui.text("state-banner"), HasSubstr("'much' is not a number"));
  for (const char* value : {"3", "4"}) type_gain(value);
  EXPECT_EQ(ui.text("readout"), "2,4   {2, 1, 0, 4}");
  EXPECT_EQ(ui.row("state", "gain")[1], "4");
  EXPECT_THAT(ui.text("state-banner"), HasSubstr("64 of 64 pixels differ"));
  ui.click(*ui.widget("state-banner").findChild<QPushButton*>(), {5, 5});
  ui.hover_cell(2, 4);
  EXPECT_EQ(ui.text("readout"), "2,4   {1, 0.5, 0, 2}");
}

TEST_F(Pixels, TwoCapturesStandSideBySideWithTheirCause) {
  ui.open(draw(recoloured()).path, {.compared = frame.path});
  EXPECT_THAT(ui.text("compare-summary"), testing::StartsWith("1 cause(s) and 1 effect(s). 6 of"));
  EXPECT_THAT(ui.row("cause-list", "colour"),
              ElementsAre("colour", "{0.5, 0.25, 0, 1}", "{0, 0.5, 0, 1}"));
  auto& after = ui.widget<ui::ImageCanvas>("after-canvas");
  EXPECT_EQ(ui.widget<ui::ImageCanvas>("before-canvas").flattened().pixel(2, 4), qRgb(255, 186, 0));
  EXPECT_EQ(after.flattened().pixel(2, 4), qRgb(0, 255, 0));
  ui.bring_to_front(after);
  ui.click(after, after.centre_of({2, 4}));
  EXPECT_EQ(ui.row("reads", "colour")[1], "{0, 0.5, 0, 1}");
}

TEST_F(Pixels, EachLayoutFitsANarrowDock) {
  ui.open(frame.path);
  ui.click_cell(2, 4);
  ui.panel().resize(600, 800);
  for (int layout = 0; layout < 4; ++layout) {
    ui.widget<QTabBar>("layouts").setCurrentIndex(layout);
    for (int round = 0; round < 4; ++round) ui.wait();
    for (const QDockWidget* view : ui.panel().findChildren<QDockWidget*>()) {
      if (ui::is_in_sight(*view)) {
        EXPECT_EQ(view->width(), 600) << view->objectName().toStdString();
      }
    }
    for (const QTabBar* tabs : ui.panel().findChildren<QTabBar*>()) {
      if (ui::is_in_sight(*tabs)) {
        EXPECT_GE(tabs->width(), tabs->sizeHint().width());
      }
    }
  }
}

TEST_F(Pixels, CostsStandBesideTheLinesAndBlocksThatGaveNoCodeAreDimmed) {
  ui.open(capture_fragments(device, compile_glsl("a.frag", R"(#version 450
layout(location = 0) out vec4 color;
void main() {
#ifdef RED
  color = vec4(1, 0, 0, 1);
#else
  if (gl_FragCoord.x < 0.0)
    discard;
  color = vec4(0, 0.25, 1, 1);
#endif
})"))
              .path);
  EXPECT_THAT(ui.source().dimmed(), ElementsAre(5));
  ui.panel().set_layout(ui::Layout::Profile);
  EXPECT_THAT(ui.note(7), HasSubstr("% instr."));
  ui.click_cell(1, 1);
  EXPECT_EQ(
      ui.index_of("variables", "color").siblingAtColumn(1).data(Qt::DecorationRole).value<QColor>(),
      QColor(0, 136, 255));
}

}  // namespace
}  // namespace shaderprobe::test
