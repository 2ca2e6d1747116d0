#pragma once

#include "qt_extension/document/document.h"
#include "qt_extension/views/banner.h"

class QPushButton;

namespace shaderprobe::ui {

class CodeEdit;
class SourcePane;
class TreeView;

/// An editor for the file that the source view shows. Applying runs it in place of the captured
/// shader; the capture and the user's files stay as they are.
class EditPane : public QWidget {
  Q_OBJECT

 public:
  EditPane(Document& document, const SourcePane& source);

  /// Takes up the source view's file, unless there are changes to it that are not applied yet.
  void start();

 Q_SIGNALS:
  void left();

 private:
  void apply();
  void revert();
  void save();
  void show_outcome();
  Edits other_edits() const;

  Document& document_;
  const SourcePane& view_;
  Source source_;
  uint32_t file_ = kNone;
  Stage stage_ = Stage::Fragment;
  std::optional<uint32_t> event_;
  Caption* title_;
  QPushButton* apply_;
  Banner* banner_;
  CodeEdit* editor_;
  TreeView* errors_;
};

}  // namespace shaderprobe::ui
