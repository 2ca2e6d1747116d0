#include "qt_extension/views/source_pane.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QToolButton>

#include "qt_extension/models/line_notes.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/step_bar.h"
#include "replay/report/common.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

bool same_text(const Source& a, const Source& b) {
  return std::ranges::equal(a.files, b.files, [](const SourceFile& one, const SourceFile& other) {
    return one.name == other.name && one.lines == other.lines;
  });
}

std::vector<std::string> warnings_for(const TraceResult& result, const Invocation& shown) {
  std::vector<std::string> warnings = warnings_of(result.info);
  if (!result.info.replaced.empty())
    warnings.emplace_back("an edited shader is running in place of the captured one");
  if (shown.truncated) {
    warnings.emplace_back(
        "this trace is cut short: its last steps did not fit in the record buffer");
  } else if (result.trace.truncated && result.info.warnings.empty()) {
    warnings.push_back("not all of the " + grouped(result.trace.matched) +
                       " matching invocations are listed whole");
  }
  if (result.info.fidelity.recomputed) {
    warnings.emplace_back(
        "sums and products are shown from a copy of the arithmetic, and may round otherwise than "
        "the shader's own; the outputs are its own");
  }
  return warnings;
}

}  // namespace

SourcePane::SourcePane(Document& document, Playback& playback)
    : document_(document),
      playback_(playback),
      headline_(new Caption("headline")),
      files_(named<QComboBox>("files")),
      search_(named<QLineEdit>("search")),
      banner_(new Banner("source-banner")),
      view_(new SourceView) {
  QFont bold = font();
  bold.setBold(true);
  headline_->setFont(bold);
  files_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  files_->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 30);
  search_->setPlaceholderText("Find");
  search_->setFixedWidth(fontMetrics().horizontalAdvance('0') * 10);
  auto* steps = new StepBar(playback);
  auto* edit = named<QToolButton>("edit");
  edit->setText("Edit");
  edit->setToolTip("Try a change to this shader");
  connect(edit, &QToolButton::clicked, this, &SourcePane::edit_requested);
  connect(&document, &Document::changed, edit,
          [this, edit] { edit->setEnabled(document_.can_replay()); });
  edit->setEnabled(false);
  stack(this, {row_of({headline_, files_, edit, search_}, headline_), steps, banner_, view_},
        view_);
  addActions(steps->actions());
  add_actions();

  view_->note = [this](uint32_t line) {
    if (!shows_costs()) return line_note(playback_, {file_, line});
    return costs_.contains(line) ? costs_.at(line) : LineNote();
  };
  view_->explain = [this](uint32_t line, const QString& word) {
    return shows_costs() && word.isEmpty() ? view_->note(line).values
                                           : explain_line(playback_, {file_, line}, word);
  };
  connect(view_, &SourceView::breakpoint_clicked, this, &SourcePane::toggle_breakpoint);
  connect(view_, &SourceView::note_clicked, this, [this](uint32_t line) {
    playback_.run_to({file_, line});
  });
  connect(view_, &SourceView::cursorPositionChanged, this, [this] {
    Q_EMIT cursor_moved({file_, view_->cursor_line()});
  });
  connect(files_, qOverload<int>(&QComboBox::activated), this, &SourcePane::show_file);
  connect(search_, &QLineEdit::returnPressed, this, [this] { find(false); });
  connect(search_, &QLineEdit::textEdited, this, [this] {
    view_->moveCursor(QTextCursor::StartOfLine);
    find(false);
  });
  connect(&playback, &Playback::invocation_changed, this, &SourcePane::show_source);
  connect(&playback, &Playback::moved, this, &SourcePane::show_position);
  connect(&document, &Document::changed, this, [this](ResultKind part) {
    if (part <= ResultKind::Trace || part == ResultKind::Profile) show_source();
    if (const Chain::Step* step = document_.step(); step != nullptr && part == ResultKind::Trace)
      reveal(step->first_line.file, step->first_line.line);
    if (part == ResultKind::Profile && !playback_.has_invocation()) reveal_costliest_line();
  });
  show_source();
}

void SourcePane::add_actions() {
  const auto add = [this](const QString& name, const QKeySequence& keys,
                          const std::function<void()>& act) {
    auto* action = new QAction(name, this);
    action->setShortcut(keys);
    connect(action, &QAction::triggered, this, act);
    addAction(action);
  };
  add("Run to Cursor", QString("Ctrl+F10"), [this] {
    playback_.run_to({file_, view_->cursor_line()});
  });
  add("Toggle Breakpoint", QString("F9"), [this] { toggle_breakpoint(view_->cursor_line()); });
  add("Find", QKeySequence::Find, [this] {
    search_->setFocus();
    search_->selectAll();
  });
  add("Find Next", QString("F3"), [this] { find(false); });
  add("Find Previous", QString("Shift+F3"), [this] { find(true); });
}

void SourcePane::show_source() {
  const Results& results = document_.results();
  const Source none;
  const Source* source = &none;
  if (playback_.has_invocation()) {
    source = &playback_.table().source;
    stage_ = playback_.invocation().stage;
  } else if (const ShaderProfile* timed = document_.timed_shader()) {
    source = &timed->source;
    stage_ = timed->stage;
  } else if (results.event && results.trace.pending && stage_ == document_.choice().stage) {
    source = &source_;  // The next pixel of the same shader.
  }
  if (!same_text(*source, source_) || source_.files.empty()) {
    source_ = *source;
    files_->clear();
    for (const SourceFile& file : source_.files) files_->addItem(text_of(file.name));
    files_->setVisible(!source_.files.empty());
    file_ = kNone;
    show_file(0);
  }

  show_lines();
  show_messages();
}

void SourcePane::show_file(uint32_t file) {
  if (std::exchange(file_, file) == file) return;
  const SourceFile none;
  const SourceFile& text = file < source_.files.size() ? source_.files[file] : none;
  files_->setCurrentIndex(static_cast<int>(file));
  view_->setPlaceholderText(
      text.name.empty() ? ""
                        : "The text of this file is not known; --source-dir says where it is.");
  view_->set_file(text, source_.origin);
  view_->set_breakpoints(playback_.breakpoints(text));
  const Location at = playback_.has_invocation() ? playback_.location() : Location();
  view_->set_current(at.file == file ? at.line : 0, playback_.frame() == 0);
  show_lines();
}

void SourcePane::reveal_costliest_line() {
  const ShaderProfile* timed = document_.timed_shader();
  if (timed == nullptr || timed->lines.empty()) return;
  const Location at = std::ranges::max_element(timed->lines, {}, [](const LineCost& line) {
                        return line.cost.instructions;
                      })->location;
  reveal(timed->source.file_name(at), at.line);
}

void SourcePane::prefer_costs(bool on) {
  prefers_costs_ = on;
  show_lines();
}

bool SourcePane::shows_costs() const {
  return !costs_.empty() && prefers_costs_;
}

void SourcePane::show_lines() {
  const Results& results = document_.results();
  std::map<uint32_t, uint64_t> hits;
  std::set<uint32_t> compiled, dimmed;
  costs_.clear();
  for (size_t i = 0; results.profile && i < results.profile->shaders.size(); ++i) {
    const ShaderProfile& shader = results.profile->shaders[i];
    if (shader.stage != stage_ || !same_text(shader.source, source_)) continue;
    costs_ = cost_notes(*results.profile, shader, file_);
    for (const LineCost& line : shader.lines) {
      if (line.location.file != file_) continue;
      compiled.insert(line.location.line);
      if (line.hits > 0) hits[line.location.line] = line.hits;
    }
  }
  if (file_ < source_.files.size()) {
    const SourceFile& file = source_.files[file_];
    if (!compiled.empty()) dimmed = inactive_lines(file.lines, compiled);
    const Chain::Step* step =
        playback_.has_invocation() && !shows_costs() ? document_.step() : nullptr;
    for (uint32_t line = 1; step != nullptr && line <= file.lines.size(); ++line) {
      if (!step->lines.contains(file.name) || !step->lines.at(file.name).contains(line))
        dimmed.insert(line);
    }
  }
  view_->set_hits(std::move(hits));
  view_->set_dimmed(std::move(dimmed));
  view_->set_notes_shown(playback_.has_invocation() || results.trace.pending || shows_costs());
}

void SourcePane::show_position() {
  const Location at = playback_.has_invocation() ? playback_.location() : Location();
  if (at.known()) show_file(at.file);
  view_->set_current(at.line, playback_.frame() == 0);
  view_->go_to(at.line);
}

void SourcePane::show_messages() {
  const Results& results = document_.results();
  const Outcome<TraceInfo>& trace = results.trace;
  if (playback_.has_invocation()) {
    const QString text = sentence(heading(playback_.invocation())).chopped(1);
    const size_t count = trace ? trace->result.trace.invocations.size() : 1;
    headline_->set(
        count > 1 ? text + QString(" (%1 of %2)").arg(playback_.index() + 1).arg(count) : text,
        trace ? text + '\n' + QString::fromStdString(fidelity_line(trace->result.info.fidelity))
              : text);
    if (trace) banner_->show_outcome({}, warnings_for(trace->result, playback_.invocation()));
    return;
  }
  headline_->set(trace.pending && document_.choice().selection ? "Tracing…"
                 : results.frame.pending                       ? "Opening…"
                 : !results.frame                              ? "Open a capture to begin"
                 : results.chain.pending                       ? "Looking for the cause…"
                 : document_.can_replay() && results.event     ? "Click on the image to trace"
                                                               : "No trace");
  banner_->show_outcome(results.event.problem.empty() ? trace.problem : results.event.problem, {});
  // RenderDoc's selection is often on something else, which is no error.
  if (!results.event.problem.empty() && results.frame &&
      !results.frame->runs_shaders(document_.choice().event))
    banner_->show_message(Ink::Note, sentence(results.event.problem));
  if (!trace) return;
  banner_->show_message(Ink::Note, sentence(trace->no_match));
  if (const std::optional<uint32_t> event = trace->covering_event)
    banner_->offer(QString("Go to event %1, which does").arg(*event),
                   [this, event] { document_.select_event(*event); });
}

void SourcePane::reveal(std::string_view file, uint32_t line) {
  const auto found = std::ranges::find(source_.files, file, &SourceFile::name);
  if (found == source_.files.end()) return;
  show_file(static_cast<uint32_t>(found - source_.files.begin()));
  view_->go_to(line);
}

void SourcePane::toggle_breakpoint(uint32_t line) {
  if (file_ >= source_.files.size()) return;
  playback_.toggle_breakpoint(source_.files[file_], line);
  view_->set_breakpoints(playback_.breakpoints(source_.files[file_]));
}

void SourcePane::find(bool backwards) {
  QPalette colors;
  if (!search_->text().isEmpty() && !view_->find_next(search_->text(), backwards))
    colors.setColor(QPalette::Text, ink(Ink::Error));
  search_->setPalette(colors);
}

}  // namespace shaderprobe::ui
