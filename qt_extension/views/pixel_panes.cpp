#include "qt_extension/views/pixel_panes.h"

#include <QListWidget>
#include <QPushButton>
#include <QScrollBar>
#include <QTimer>

#include "qt_extension/models/swatch.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/tree_view.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

constexpr int kOriginColumn = 4;

bool leads_on(const Chain::Read& read) {
  return read.texel && read.written_by;
}

std::vector<Row> read_rows(const Chain::Step& step) {
  std::vector<Row> rows;
  for (const Chain::Read& read : step.reads) {
    QString origin = text_of(read.place.empty() ? read.kind : read.place);
    if (read.written_by) origin.prepend(QString("event %1, ").arg(*read.written_by));
    const QString value = text_of(read.value);
    rows.push_back(
        {.cells = {{text_of(read.name)},
                   (read.kind == "input" ? value_cell : source_cell)(text_of(read.name), value),
                   {text_of(percent(read.weight, 1)), read.weight, read.weight},
                   {read.line.line == 0 ? "" : QString::number(read.line.line), read.line.line},
                   {.text = origin, .is_link = leads_on(read)}},
         .key = rows.size()});
  }
  return rows;
}

QString step_title(const Chain::Step& step) {
  return QString("Event %1, a ").arg(step.event) + text_of(step.kind) +
         (step.shader.empty() ? "" : " with " + text_of(step.shader));
}

class WhyPane : public QWidget {
 public:
  WhyPane(Document& document, SourcePane& source)
      : document_(document),
        title_(new Caption("why-title")),
        back_(named<QPushButton>("why-back", "Back")),
        ask_(named<QPushButton>("why-ask", "Why?")),
        banner_(new Banner("why-banner")),
        remarks_(new Banner("why-remarks")),
        steps_(named<QListWidget>("chain")),
        reads_(new TreeView("reads", {"It depends on", "Value", "Weight", "Line", "From"},
                            {0, 0, 8, 6, 0})) {
    back_->setShortcut(QString("Alt+Up"));
    back_->setToolTip("To the pixel that you asked about before (Alt+Up)");
    ask_->setToolTip("Follow the picked pixel back to its cause");
    const int text = fontMetrics().height();
    steps_->setViewMode(QListView::IconMode);
    steps_->setMovement(QListView::Static);
    steps_->setWrapping(false);
    steps_->setFrameShape(QFrame::NoFrame);
    steps_->setIconSize({5 * text, 3 * text});
    steps_->setGridSize({11 * text / 2, 9 * text / 2});
    steps_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    stack(this, {row_of({back_, title_, ask_}, title_), banner_, steps_, remarks_, reads_}, reads_);

    connect(back_, &QPushButton::clicked, &document, &Document::go_back);
    connect(ask_, &QPushButton::clicked, this,
            [this] { document_.explain(*document_.picked_pixel()); });
    connect(steps_, &QListWidget::currentRowChanged, this, [this](int row) {
      if (row >= 0) document_.open_step(row, true);
    });
    connect(steps_, &QListWidget::itemClicked, this,
            [this] { document_.open_step(steps_->currentRow(), true); });
    connect(steps_->horizontalScrollBar(), &QScrollBar::rangeChanged, this, &WhyPane::fit_steps);
    connect(reads_, &TreeView::chosen, this, [this, &source](uint64_t index) {
      const LineName& line = document_.step()->reads[index].line;
      source.reveal(line.file, line.line);
    });
    connect(reads_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
      if (index.column() == kOriginColumn) follow_read(index.row());
    });
    connect(reads_, &TreeView::opened, this, &WhyPane::follow_read);
    connect(&document, &Document::changed, this, [this](ResultKind part) {
      if (part == ResultKind::Chain) show_chain();
      ask_->setEnabled(document_.can_replay() && document_.picked_pixel() &&
                       document_.picked_pixel() != document_.choice().why);
    });
    ask_->setEnabled(false);
    show_chain();
  }

 private:
  void fit_steps() {
    const QScrollBar& bar = *steps_->horizontalScrollBar();
    steps_->setFixedHeight(steps_->gridSize().height() +
                           (bar.maximum() > 0 ? bar.sizeHint().height() : 0));
  }

  void follow_read(uint64_t index) {
    if (document_.step() == nullptr) return;
    const Chain::Read read = document_.step()->reads[index];
    if (leads_on(read))
      document_.explain(
          {choice_of(read.texel->image, read.written_by), read.texel->x, read.texel->y});
  }

  void list_steps(const Chain& chain) {
    for (const Chain::Step& step : chain.steps) {
      const bool is_cause = steps_->count() == 0;
      const QString label = QString(is_cause ? "%1  cause" : "→ %1  ").arg(step.event) +
                            (is_cause ? "" : text_of(step.kind));
      QIcon icon(QPixmap::fromImage(step.thumbnail));
      icon.addPixmap(QPixmap::fromImage(step.thumbnail), QIcon::Selected);  // Not tinted.
      auto* item = new QListWidgetItem(icon, label, steps_);
      item->setToolTip(
          tooltip(step_title(step) + '\n' + text_of(step.place) + '\n' + text_of(step.value)));
    }
  }

  void show_chain() {
    const Outcome<Chain>& chain = document_.results().chain;
    const Chain::Step* step = document_.step();
    const QSignalBlocker quiet(steps_);
    if (std::exchange(listed_, chain.value) != chain.value) {
      steps_->clear();
      if (chain) list_steps(*chain);
    }
    steps_->setVisible(steps_->count() > 0);
    steps_->setCurrentRow(step != nullptr ? static_cast<int>(*document_.choice().step) : -1);
    fit_steps();
    reads_->set_rows(step != nullptr ? read_rows(*step) : std::vector<Row>());
    back_->setEnabled(document_.can_go_back());
    banner_->show_outcome(chain);
    QStringList remarks;
    for (size_t i = 0; step != nullptr && i < step->remarks.size(); ++i)
      remarks << text_of(step->remarks[i]);
    remarks_->show_message(Ink::Note, remarks.join(' '));
    title_->set(step != nullptr        ? step_title(*step) + ", gives " + text_of(step->value)
                : chain.pending        ? "Following the pixel back through the frame…"
                : !chain               ? "Click on a pixel to see why it has its colour"
                : chain->steps.empty() ? "Nothing in the frame gives this pixel its value"
                                       : "Click on a step to open it");
  }

  Document& document_;
  Caption* title_;
  QPushButton* back_;
  QPushButton* ask_;
  Banner* banner_;
  Banner* remarks_;
  QListWidget* steps_;
  TreeView* reads_;
  std::shared_ptr<const Chain> listed_;
};

class HistoryPane : public QWidget {
 public:
  explicit HistoryPane(Document& document)
      : document_(document),
        title_(new Caption("history-title")),
        banner_(new Banner("history-banner")),
        writes_(new TreeView("writes", {"Event", "After", "What it did"}, {16, 32, 0})) {
    stack(this, {title_, banner_, writes_}, writes_);
    connect(writes_, &TreeView::chosen, &document, &Document::open_write);
    connect(&document, &Document::changed, this, [this](ResultKind part) {
      if (part == ResultKind::Writes) show_writes();
      if (part == ResultKind::Image || part == ResultKind::Picture || part == ResultKind::Trace)
        ask();
    });
    show_writes();
  }

 protected:
  /// There is no showEvent when a tab comes to the front.
  void paintEvent(QPaintEvent* event) override {
    QWidget::paintEvent(event);
    QTimer::singleShot(0, this, [this] {
      if (document_.results().writes.problem.empty()) ask();
    });
  }

 private:
  void ask() {
    const std::optional<HistoryRequest> pixel = document_.picked_pixel();
    if (pixel && is_in_sight(*this)) document_.list_writes(*pixel);
  }

  void show_writes() {
    const Outcome<Writes>& all = document_.results().writes;
    std::vector<Row> rows;
    for (size_t i = 0; all && i < all->writes.size(); ++i) {
      const Writes::Write& write = all->writes[i];
      rows.push_back({.cells = {{QString::number(write.event) + "  " + text_of(write.kind)},
                                {write.is_rejected ? "" : text_of(write.after)},
                                {text_of(write.account)}},
                      .key = i,
                      .look = write.is_rejected ? Row::Look::Faint : Row::Look::Plain});
    }
    writes_->set_rows(std::move(rows));
    banner_->show_outcome(all);
    title_->set(all           ? text_of(all->title)
                : all.pending ? "Looking for the writes…"
                              : "Click on a pixel to see all that writes to it");
  }

  Document& document_;
  Caption* title_;
  Banner* banner_;
  TreeView* writes_;
};

}  // namespace

QWidget* make_why_pane(Document& document, SourcePane& source) {
  return new WhyPane(document, source);
}

QWidget* make_history_pane(Document& document) {
  return new HistoryPane(document);
}

}  // namespace shaderprobe::ui
