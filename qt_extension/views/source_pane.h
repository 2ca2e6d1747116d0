#pragma once

#include "qt_extension/views/banner.h"
#include "qt_extension/views/source_view.h"

class QComboBox;
class QLineEdit;

namespace shaderprobe::ui {

/// The traced shader's source, or else the timed one's, with the controls for stepping.
class SourcePane : public QWidget {
  Q_OBJECT

 public:
  SourcePane(Document& document, Playback& playback);

  /// Shows a line of a file with that name, if this shader has one.
  void reveal(std::string_view file, uint32_t line);
  /// Costs stand beside the lines in place of values.
  void prefer_costs(bool on);

  const Source& source() const { return source_; }
  Stage stage() const { return stage_; }
  /// The file that is shown, and the line of the cursor.
  Location cursor_location() const { return {file_, view_->cursor_line()}; }
  QString headline() const { return headline_->text(); }

 Q_SIGNALS:
  void cursor_moved(shaderprobe::Location line);
  void edit_requested();

 private:
  void add_actions();
  void show_source();
  void show_file(uint32_t file);
  /// The hits, the costs, and what is dimmed.
  void show_lines();
  bool shows_costs() const;
  void reveal_costliest_line();
  void show_position();
  void show_messages();
  void toggle_breakpoint(uint32_t line);
  void find(bool backwards);

  Document& document_;
  Playback& playback_;
  Source source_;
  Stage stage_ = Stage::Fragment;
  uint32_t file_ = kNone;
  bool prefers_costs_ = false;
  std::map<uint32_t, LineNote> costs_;
  Caption* headline_;
  QComboBox* files_;
  QLineEdit* search_;
  Banner* banner_;
  SourceView* view_;
};

}  // namespace shaderprobe::ui
