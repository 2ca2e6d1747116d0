#pragma once

#include <QPlainTextEdit>

#include "instrument/source/source.h"

namespace KSyntaxHighlighting {
class SyntaxHighlighter;
}

namespace shaderprobe::ui {

/// A shader's text, highlighted to suit the palette, with a gutter for the numbers of its lines.
class CodeEdit : public QPlainTextEdit {
 public:
  CodeEdit();

  void set_file(const SourceFile& file, SourceOrigin origin);
  uint32_t cursor_line() const { return textCursor().blockNumber() + 1; }
  /// Puts the cursor there, and centres the line unless it is well in sight.
  void go_to(uint32_t line);
  /// From the cursor on, and around the end. Returns whether there is a match.
  bool find_next(const QString& text, bool backwards);
  /// In the coordinates of the viewport and of the margins.
  QRect area_of(uint32_t line) const;
  uint32_t line_at(int y) const;

 protected:
  virtual int gutter_width() const;
  virtual int right_margin() const { return 0; }
  virtual void paint_gutter(QPainter& painter, uint32_t line, const QRect& area) const;
  virtual void place_margins();
  void for_each_visible_line(const std::function<void(uint32_t, const QRect&)>& visit) const;
  QWidget* gutter() const { return gutter_; }

  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void apply_theme();

  KSyntaxHighlighting::SyntaxHighlighter* highlighter_;
  QWidget* gutter_;
};

}  // namespace shaderprobe::ui
