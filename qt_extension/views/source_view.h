#pragma once

#include <set>

#include "qt_extension/models/trace_rows.h"
#include "qt_extension/views/code_edit.h"

namespace shaderprobe::ui {

/// One file, with breakpoints and hits on its left and each line's values on its right.
class SourceView : public CodeEdit {
  Q_OBJECT

 public:
  SourceView();

  std::function<LineNote(uint32_t line)> note = [](uint32_t) { return LineNote(); };
  std::function<QString(uint32_t line, const QString& word)> explain;

  /// 0 for none. The line of an outer frame is marked more faintly.
  void set_current(uint32_t line, bool innermost);
  uint32_t current() const { return current_; }
  void set_breakpoints(std::set<uint32_t> lines);
  void set_hits(std::map<uint32_t, uint64_t> hits);
  const std::map<uint32_t, uint64_t>& hits() const { return hits_; }
  void set_notes_shown(bool shown);
  /// Lines that do not matter now, which are drawn faintly.
  void set_dimmed(std::set<uint32_t> lines);
  const std::set<uint32_t>& dimmed() const { return dimmed_; }

 Q_SIGNALS:
  void breakpoint_clicked(uint32_t line);
  void note_clicked(uint32_t line);

 protected:
  int gutter_width() const override;
  int right_margin() const override;
  void paint_gutter(QPainter& painter, uint32_t line, const QRect& area) const override;
  void place_margins() override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  bool is_narrow() const;
  int hits_width() const;
  void highlight();
  void paint_notes();
  bool handle_notes(QEvent* event);
  bool handle_gutter(QEvent* event);

  QWidget* notes_;
  bool notes_shown_ = false;
  /// If the user has dragged their edge.
  std::optional<double> notes_share_;
  bool resizing_ = false;
  uint32_t current_ = 0;
  bool innermost_ = true;
  std::set<uint32_t> breakpoints_, dimmed_;
  std::map<uint32_t, uint64_t> hits_;
  uint64_t max_hits_ = 1;
};

}  // namespace shaderprobe::ui
