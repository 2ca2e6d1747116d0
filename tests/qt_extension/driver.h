#pragma once

#include <QAbstractItemView>

#include "qt_extension/app/panel.h"
#include "qt_extension/views/image_canvas.h"
#include "qt_extension/views/source_view.h"
#include "tests/support/replaying.h"

namespace shaderprobe::test {

using Texts = std::vector<std::string>;

/// Uses a real panel as a user would, with clicks and keys, and reads what its widgets show.
/// Anything that is not there throws.
class Driver {
 public:
  /// With `check_models`, QAbstractItemModelTester watches every model, and aborts on a fault.
  explicit Driver(const ui::PanelOptions& options = {}, bool check_models = true);

  ui::Panel& panel() { return *panel_; }
  template <class Widget = QWidget>
  Widget& widget(const char* name) const {
    auto* found = dynamic_cast<Widget*>(panel_->findChild<QObject*>(name));
    if (found == nullptr) throw std::runtime_error(std::string("no widget is called ") + name);
    return *found;
  }
  ui::ImageCanvas& canvas() const { return widget<ui::ImageCanvas>("canvas"); }
  ui::SourceView& source() const { return widget<ui::SourceView>("source"); }

  void open(const std::filesystem::path& path, const ui::Choice& choice = {});
  /// Until the panel has all its results.
  void wait();
  void wait_until(const std::function<bool()>& done);

  // Each waits for what it sets off.
  void click(const char* name);
  void click(QWidget& target, QPoint position);
  void click_cell(int x, int y);
  void click_row(const char* view, const std::string& first_cell);
  void click_line(uint32_t line);
  void press(const char* keys);
  /// Replaces the text of a field.
  void type(const char* name, const QString& text, bool enter = true);
  void choose(const char* combo_box, const QString& item);
  void hover_cell(int x, int y);

  /// Of a label, a field, a combo box or a banner.
  std::string text(const char* name) const;
  /// The cells of the first row that starts so.
  Texts row(const char* view, const std::string& first_cell) const;
  /// Of all rows, parents first.
  Texts column(const char* view, int column = 0) const;
  std::string note(uint32_t line) const { return source().note(line).values.toStdString(); }
  std::string variable(const std::string& name) const { return row("variables", name).at(1); }
  /// The text of the tooltip that hovering there brings up.
  static std::string tooltip(QWidget& target, QPoint position);
  QModelIndex index_of(const char* view, const std::string& first_cell) const;

  void bring_to_front(QWidget& target);

 private:
  std::unique_ptr<ui::Panel> panel_;
};

/// At pixel x,y it loops x + y times, and gives (n * (n - 1), x, y, `alpha`) for n = x + y.
Words looping_shader(int alpha = 1);

}  // namespace shaderprobe::test
