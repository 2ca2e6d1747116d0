#pragma once

#include <QLabel>

#include "qt_extension/document/results.h"
#include "qt_extension/views/theme.h"
#include "replay/report/common.h"

class QPushButton;
class QToolButton;

namespace shaderprobe::ui {

/// A strip for what the user must know about the view beneath it. It takes no room while empty, and
/// warnings take one line until they are opened.
class Banner : public QWidget {
 public:
  explicit Banner(const QString& name);

  void show_message(Ink kind, const QString& text);
  /// Adds a button to what was last told.
  void offer(const QString& label, std::function<void()> action);
  void clear() { show_message(Ink::Note, {}); }
  QString text() const { return text_; }

  /// Why there is no result, or else `warnings`.
  void show_outcome(const std::string& problem, const std::vector<std::string>& warnings);
  /// The same for a result that has its provenance in `about`.
  template <class Result>
  void show_outcome(const Outcome<Result>& outcome) {
    show_outcome(outcome.problem,
                 outcome ? warnings_of(outcome->info) : std::vector<std::string>());
  }

  /// Has each warning of a window shown only by the first banner in sight that has it.
  static void share_warnings(const QWidget& window);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void show_text(Ink kind, const QString& text);

  QStringList warnings_;
  QToolButton* more_;
  QString text_;
  Ink kind_ = Ink::Note;
  QLabel* label_;
  QPushButton* button_;
  std::function<void()> action_;
};

/// One line of plain text that never widens its window.
class Caption : public QLabel {
 public:
  explicit Caption(const QString& name);
  void set(const QString& text, const QString& hint = {});

 protected:
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace shaderprobe::ui
