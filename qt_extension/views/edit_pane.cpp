#include "qt_extension/views/edit_pane.h"

#include <fmt/format.h>

#include <QFileDialog>
#include <QPushButton>
#include <ostream>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/tree_view.h"
#include "replay/os/files.h"

namespace shaderprobe::ui {
namespace {

namespace fs = std::filesystem;

}  // namespace

EditPane::EditPane(Document& document, const SourcePane& source)
    : document_(document),
      view_(source),
      title_(new Caption("edit-title")),
      apply_(named<QPushButton>("apply", "Apply")),
      banner_(new Banner("edit-banner")),
      editor_(named<CodeEdit>("editor")),
      errors_(new TreeView("errors", {"Line", "Error"}, {6, 0})) {
  auto* revert = named<QPushButton>("revert", "Revert");
  auto* save = named<QPushButton>("save-shader", "Save As…");
  auto* back = named<QPushButton>("back", "Trace");
  apply_->setShortcut(QString("Ctrl+Return"));
  apply_->setToolTip("Run this in place of the captured shader (Ctrl+Return)");
  revert->setToolTip("Go back to the captured shader");
  back->setToolTip("Leave the editor");
  errors_->setMaximumHeight(6 * fontMetrics().height());
  errors_->hide();
  stack(this, {row_of({title_, apply_, revert, save, back}, title_), banner_, editor_, errors_},
        editor_);

  connect(apply_, &QPushButton::clicked, this, &EditPane::apply);
  connect(revert, &QPushButton::clicked, this, &EditPane::revert);
  connect(save, &QPushButton::clicked, this, &EditPane::save);
  connect(back, &QPushButton::clicked, this, &EditPane::left);
  connect(errors_, &TreeView::chosen, this, [this](uint64_t line) {
    editor_->go_to(static_cast<uint32_t>(line));
    editor_->setFocus();
  });
  connect(&document, &Document::changed, this, [this](ResultKind part) {
    if (part == ResultKind::Edit) show_outcome();
    if (part != ResultKind::Frame) return;
    file_ = kNone;
    Q_EMIT left();
  });
}

void EditPane::start() {
  const Location at = view_.cursor_location();
  const bool same_file = file_ != kNone && event_ == document_.choice().event &&
                         stage_ == view_.stage() &&
                         source_.file_name({file_}) == view_.source().file_name(at);
  if (!same_file || !editor_->document()->isModified()) {
    source_ = view_.source();
    file_ = at.file < source_.files.size() ? at.file : kNone;
    stage_ = view_.stage();
    event_ = document_.choice().event;
    editor_->set_file(file_ == kNone ? SourceFile() : source_.files[file_], source_.origin);
    editor_->go_to(at.line);
    banner_->clear();
    errors_->hide();
  }
  const bool is_glsl = file_ != kNone && main_file(source_) != nullptr;
  title_->set("Editing " + text_of(source_.file_name({file_})));
  apply_->setEnabled(is_glsl);
  if (!is_glsl)
    banner_->show_message(
        Ink::Note,
        "Only GLSL can be applied here. For other languages, compile to SPIR-V and give "
        "that to --replace.");
  editor_->setFocus();
}

Edits EditPane::other_edits() const {
  Edits edits = document_.choice().edits;
  std::erase_if(edits.shaders, [&](const ShaderEdit& edit) { return edit.stage == stage_; });
  return edits;
}

void EditPane::apply() {
  Edits edits = other_edits();
  edits.shaders.push_back(
      {stage_, glsl_of(source_, file_, editor_->toPlainText().toStdString()), event_});
  document_.apply(edits);
}

void EditPane::revert() {
  file_ = kNone;
  document_.apply(other_edits());
  Q_EMIT left();
}

void EditPane::save() {
  const QString name = QString::fromStdString(fs::path(source_.file_name({file_})).filename());
  const std::string path = QFileDialog::getSaveFileName(this, {}, name).toStdString();
  if (path.empty()) return;
  try {
    os::check_not_input(path, document_.path());
    os::write_atomically(
        path, [&](std::ostream& out) { out << editor_->toPlainText().toStdString() << '\n'; });
  } catch (const InputError& error) {
    banner_->show_outcome(error.what(), {});
  }
}

void EditPane::show_outcome() {
  const Outcome<EditInfo>& edit = document_.results().edit;
  std::vector<Row> rows;
  for (size_t i = 0; edit && i < edit->errors.size(); ++i) {
    const auto& [file, line, text] = edit->errors[i];
    const bool is_here = file.empty() || fs::path(file).filename() ==
                                             fs::path(source_.file_name({file_})).filename();
    rows.push_back({{{line == 0 ? "" : QString::number(line)},
                     {text_of(is_here ? text : fmt::format("{}: {}", file, text))}},
                    is_here && line != 0 ? std::optional<uint64_t>(line) : std::nullopt});
  }
  errors_->setVisible(!rows.empty());
  if (!rows.empty()) {
    if (rows[0].key) editor_->go_to(static_cast<uint32_t>(*rows[0].key));
    banner_->show_message(Ink::Error,
                          "It does not compile, so the shader that ran before still does.");
  } else if (!edit.problem.empty()) {
    banner_->show_outcome(edit.problem, {});
  } else {
    banner_->show_message(Ink::Note, edit           ? text_of(edit->summary)
                                     : edit.pending ? "Applying…"
                                                    : "");
  }
  errors_->set_rows(std::move(rows));
}

}  // namespace shaderprobe::ui
