#include "tests/qt_extension/driver.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolTip>

#include "qt_extension/views/banner.h"

namespace shaderprobe::test {
namespace {

void start_application() {
  if (QCoreApplication::instance() != nullptr) return;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  static int count = 1;
  static std::string name = "panel-tests";
  static std::array<char*, 2> arguments = {name.data(), nullptr};
  new QApplication(count, arguments.data());
  QApplication::setFont(QFont("Sans Serif", 9));
}

void for_each_row(const QAbstractItemModel& model, const QModelIndex& parent,
                  const std::function<void(const QModelIndex&)>& visit) {
  for (int row = 0; row < model.rowCount(parent); ++row) {
    visit(model.index(row, 0, parent));
    for_each_row(model, model.index(row, 0, parent), visit);
  }
}

}  // namespace

Driver::Driver(const ui::PanelOptions& options, bool check_models) {
  start_application();
  panel_ = std::make_unique<ui::Panel>(options);
  for (QAbstractItemModel* model : panel_->findChildren<QAbstractItemModel*>()) {
    // A QListWidget's model is Qt's own, and is reset while it is destroyed.
    if (check_models && qobject_cast<QListWidget*>(model->parent()) == nullptr)
      new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal,
                                   model);
  }
  panel_->show();
  if (!QTest::qWaitForWindowActive(panel_.get()))
    throw std::runtime_error("the panel did not open");
}

void Driver::open(const std::filesystem::path& path, const ui::Choice& choice) {
  panel_->document().open(path, choice);
  wait();
}

void Driver::wait() {
  wait_until([this] { return !panel_->document().busy(); });
}

void Driver::wait_until(const std::function<bool()>& done) {
  if (!QTest::qWaitFor(done, 300'000)) throw std::runtime_error("the panel never got there");
  QCoreApplication::processEvents();
}

void Driver::bring_to_front(QWidget& target) {
  for (QWidget* owner = &target; owner != nullptr; owner = owner->parentWidget()) {
    if (qobject_cast<QDockWidget*>(owner) == nullptr) continue;
    const QString name = owner->objectName().section('-', 0, 0);
    if (owner->isHidden()) panel_->set_layout(ui::layout_for(name));
    panel_->show_view(name);
  }
  // Layouts take a few rounds to settle.
  for (int round = 0; round < 4; ++round) QCoreApplication::processEvents();
  if (!target.isVisible())
    throw std::runtime_error(target.objectName().toStdString() + " is hidden");
}

void Driver::click(const char* name) {
  QWidget& target = widget(name);
  bring_to_front(target);
  // A check box takes clicks only on its box and its text.
  click(target, {std::min(target.width() / 2, 8), target.height() / 2});
}

void Driver::click(QWidget& target, QPoint position) {
  bring_to_front(target);
  QTest::mouseClick(&target, Qt::LeftButton, {}, position);
  wait();
}

void Driver::click_cell(int x, int y) {
  bring_to_front(canvas());
  click(canvas(), canvas().centre_of({x, y}));
}

void Driver::hover_cell(int x, int y) {
  const QPointF position = canvas().centre_of({x, y});
  QMouseEvent event(QEvent::MouseMove, position, position, Qt::NoButton, {}, {});
  QCoreApplication::sendEvent(&canvas(), &event);
}

void Driver::click_row(const char* view, const std::string& first_cell) {
  auto& rows = widget<QAbstractItemView>(view);
  bring_to_front(rows);
  const QModelIndex index = index_of(view, first_cell);
  rows.scrollTo(index);
  click(*rows.viewport(), rows.visualRect(index).center());
}

void Driver::click_line(uint32_t line) {
  click(*source().viewport(), {20, source().area_of(line).top() + 4});
}

void Driver::press(const char* keys) {
  QWidget* focus = panel_->focusWidget();
  QTest::keySequence(focus != nullptr ? focus : panel_.get(), QKeySequence(keys));
  wait();
}

void Driver::type(const char* name, const QString& text, bool enter) {
  auto& field = widget<QLineEdit>(name);
  bring_to_front(field);
  field.setFocus();
  field.selectAll();
  QTest::keyClick(&field, Qt::Key_Delete);
  QTest::keyClicks(&field, text);
  if (enter) QTest::keyClick(&field, Qt::Key_Return);
  wait();
}

void Driver::choose(const char* combo_box, const QString& item) {
  auto& box = widget<QComboBox>(combo_box);
  const int index = box.findText(item, Qt::MatchStartsWith);
  if (index < 0 || !box.isEnabled())
    throw std::runtime_error("cannot choose " + item.toStdString());
  box.showPopup();
  box.view()->setCurrentIndex(box.model()->index(index, 0));
  QTest::keyClick(box.view(), Qt::Key_Return);
  wait();
}

std::string Driver::text(const char* name) const {
  QWidget& found = widget(name);
  if (const auto* banner = dynamic_cast<ui::Banner*>(&found))
    return banner->isHidden() ? "" : banner->text().toStdString();
  if (const auto* box = qobject_cast<QComboBox*>(&found)) return box->currentText().toStdString();
  return found.property("text").toString().toStdString();
}

QModelIndex Driver::index_of(const char* view, const std::string& first_cell) const {
  QModelIndex found;
  for_each_row(*widget<QAbstractItemView>(view).model(), {}, [&](const QModelIndex& index) {
    const std::string text = index.data().toString().toStdString();
    if (!found.isValid() && (text == first_cell || text.starts_with(first_cell + " ")))
      found = index;
  });
  if (!found.isValid()) throw std::runtime_error(std::string(view) + " has no row " + first_cell);
  return found;
}

Texts Driver::row(const char* view, const std::string& first_cell) const {
  const QModelIndex index = index_of(view, first_cell);
  Texts cells(index.model()->columnCount());
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = index.siblingAtColumn(static_cast<int>(i)).data().toString().toStdString();
  return cells;
}

Texts Driver::column(const char* view, int column) const {
  Texts cells;
  for_each_row(*widget<QAbstractItemView>(view).model(), {}, [&](const QModelIndex& index) {
    cells.push_back(index.siblingAtColumn(column).data().toString().toStdString());
  });
  return cells;
}

std::string Driver::tooltip(QWidget& target, QPoint position) {
  QHelpEvent event(QEvent::ToolTip, position, target.mapToGlobal(position));
  QCoreApplication::sendEvent(&target, &event);
  return QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().toStdString();
}

Words looping_shader(int alpha) {
  return compile_glsl("loop.frag", R"(#version 450
layout(location = 0) out vec4 color;
int twice(int n) {
  int doubled = n * 2;
  return doubled;
}
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int sum = 0;
  for (int i = 0; i < at.x + at.y; i++) {
    sum += twice(i);
  }
  color = vec4(sum, at, )" + std::to_string(alpha) +
                                       R"();
})");
}

}  // namespace shaderprobe::test
