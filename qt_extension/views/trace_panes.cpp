#include "qt_extension/views/trace_panes.h"

#include <QElapsedTimer>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QTimer>

#include "qt_extension/models/step_models.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/tree_view.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

class LoopPane : public QWidget {
 public:
  LoopPane(Playback& playback, const SourcePane& source)
      : playback_(playback),
        model_(new LoopModel(playback, this)),
        table_(make_table("loop")),
        caption_(new Caption("loop-caption")) {
    table_->setModel(model_);
    table_->horizontalHeader()->setResizeContentsPrecision(20);
    stack(this, {caption_, table_}, table_);
    connect(&playback, &Playback::moved, this, [this] { follow(std::nullopt); });
    connect(&source, &SourcePane::cursor_moved, this, [this](Location line) { follow(line); });
    connect(table_, &QTableView::clicked, this,
            [this](const QModelIndex& index) { playback_.seek(model_->step_of(index)); });
    follow(std::nullopt);
  }

 private:
  void follow(std::optional<Location> line) {
    const Loops::Loop* loop = nullptr;
    const uint32_t position = playback_.has_invocation() ? playback_.player().position() : 0;
    if (playback_.has_invocation()) {
      const Location now = playback_.location();
      loop = playback_.loops().at(line.value_or(now), position);
      // Stepping through an outer loop's pass keeps to the table that the user is reading.
      const Loops::Loop* shown = model_->loop();
      if (table_->hasFocus() && shown != nullptr && position >= shown->passes[0] &&
          position < shown->end)
        loop = shown;
    }
    if (loop != model_->loop()) {
      model_->show(loop);
      table_->resizeColumnsToContents();
    }
    if (loop == nullptr) return caption_->set("Click on a line in a loop to see its passes");
    caption_->set(QString("Line %1: ").arg(loop->head.line) +
                  text_of(without_indent(playback_.table().source.text(loop->head))));
    const auto pass = std::ranges::upper_bound(loop->passes, position) - loop->passes.begin() - 1;
    const int column = std::max(table_->currentIndex().column(), 0);
    table_->setCurrentIndex(position < loop->end ? model_->index(static_cast<int>(pass), column)
                                                 : QModelIndex());
  }

  Playback& playback_;
  LoopModel* model_;
  QTableView* table_;
  Caption* caption_;
};

class StepsPane : public QWidget {
 public:
  explicit StepsPane(Playback& playback)
      : playback_(playback),
        model_(new StepsModel(playback, this)),
        table_(make_table("steps")),
        search_(named<QLineEdit>("step-search")),
        outcome_(named<QLabel>("step-search-outcome")) {
    table_->setModel(model_);
    table_->setShowGrid(false);
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("000000"));
    search_->setPlaceholderText("Find the next step with a name or a value, such as nan");
    stack(this, {row_of({search_, outcome_}, search_), table_}, table_);

    connect(&playback, &Playback::moved, this, [this] {
      if (playback_.has_invocation())
        table_->setCurrentIndex(model_->index(static_cast<int>(playback_.player().position()), 0));
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
              const auto step = static_cast<uint32_t>(index.row());
              if (index.isValid() && step != playback_.player().position()) playback_.seek(step);
            });
    connect(&playback, &Playback::invocation_leaving, this, [this] { stop(""); });
    connect(search_, &QLineEdit::textEdited, this, [this] { stop(""); });
    connect(search_, &QLineEdit::returnPressed, this, &StepsPane::start);
    connect(&slices_, &QTimer::timeout, this, &StepsPane::search_on);
  }

 private:
  void start() {
    if (!playback_.has_invocation() || search_->text().isEmpty()) return;
    next_ = playback_.player().position();
    left_ = playback_.steps().size();
    outcome_->setText("Searching…");
    slices_.start();
  }

  void stop(const QString& outcome) {
    slices_.stop();
    outcome_->setText(outcome);
  }

  /// A long trace takes seconds to put into words, so the search runs between other events.
  void search_on() {
    QElapsedTimer slice;
    for (slice.start(); left_ > 0 && slice.elapsed() < 10; --left_) {
      next_ = (next_ + 1) % playback_.steps().size();
      if (playback_.steps()[next_].kind() == StepKind::Line ||
          !model_->text(next_).contains(search_->text(), Qt::CaseInsensitive)) {
        continue;
      }
      stop("");
      return playback_.seek(next_);
    }
    if (left_ == 0) stop("Not found");
  }

  Playback& playback_;
  StepsModel* model_;
  QTableView* table_;
  QLineEdit* search_;
  QLabel* outcome_;
  QTimer slices_;
  uint32_t next_ = 0, left_ = 0;
};

/// Its value after the line that last wrote it, or else its last value.
void show_across_picture(Document& document, const Playback& playback, QModelIndex row) {
  if (!row.parent().isValid()) return;
  QString name = row.data().toString();
  for (; row.parent().parent().isValid(); row = row.parent())
    name.prepend(row.parent().data().toString());
  const QVariant written = row.data(TreeModel::kKeyRole);
  const SiteTable& table = playback.table();
  const Site none;
  const Site& site = written.isValid() ? playback.steps()[written.toUInt()].site() : none;
  std::optional<LineName> line;
  if (playback.player().line_steps().contains(site.location) && !site.is_argument)
    line = {std::string(table.source.file_name(site.location)), site.location.line};
  const uint32_t scope = site.variable == kNone ? kNone : table.variables[site.variable].scope;
  const std::string function =
      line || scope == kNone ? "" : table.scopes[frame_of(table.scopes, scope)].name + "::";
  document.show_overlay(variable_overlay(function + name.toStdString(), line));
}

}  // namespace

QWidget* make_variables_pane(Document& document, Playback& playback) {
  auto* tree = new TreeView("variables", {"Name", "Value", "Type"}, {21, 0, 8});
  QObject::connect(&playback, &Playback::moved, tree,
                   [tree, &playback] { tree->set_rows(variable_rows(playback)); });
  QObject::connect(tree, &QTreeView::clicked, &document,
                   [&document, &playback](const QModelIndex& index) {
                     show_across_picture(document, playback, index.siblingAtColumn(0));
                   });
  QObject::connect(tree, &TreeView::opened, &playback, &Playback::seek);
  return tree;
}

QWidget* make_call_stack_pane(Playback& playback) {
  auto* tree = new TreeView("call-stack", {"Function", "Line"}, {0, 6});
  QObject::connect(&playback, &Playback::moved, tree, [tree, &playback] {
    tree->set_rows(call_stack_rows(playback));
    tree->select(playback.frame());
  });
  QObject::connect(tree, &TreeView::chosen, &playback, &Playback::choose_frame);
  return tree;
}

QWidget* make_invocations_pane(const Document& document, Playback& playback) {
  auto* tree = new TreeView("invocations", {"Invocation", "Fate", "Steps"}, {0, 10, 10});
  QObject::connect(
      &document, &Document::changed, tree, [tree, &document, &playback](ResultKind part) {
        if (part != ResultKind::Trace) return;
        const Outcome<TraceInfo>& trace = document.results().trace;
        tree->set_rows(trace ? invocation_rows(trace->result.trace) : std::vector<Row>());
        tree->select(playback.index());
      });
  QObject::connect(tree, &TreeView::chosen, &playback, [&playback](uint64_t index) {
    if (index != playback.index()) playback.choose(index);
  });
  return tree;
}

QWidget* make_loop_pane(Playback& playback, const SourcePane& source) {
  return new LoopPane(playback, source);
}

QWidget* make_steps_pane(Playback& playback) {
  return new StepsPane(playback);
}

}  // namespace shaderprobe::ui
