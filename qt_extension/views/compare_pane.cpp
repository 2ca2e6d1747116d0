#include "qt_extension/views/compare_pane.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QPushButton>
#include <QSplitter>

#include "qt_extension/models/swatch.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/banner.h"
#include "qt_extension/views/image_canvas.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/tree_view.h"
#include "replay/report/cause_report.h"
#include "replay/report/frame_diff_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

Row alteration_row(const Alteration& alteration, uint64_t key) {
  const auto& [old, now] = alteration.values;
  const QString whole = text_of(describe(alteration));
  if (old == now) {
    Row row{.cells = {{whole}}, .key = key};
    for (const QString& line : QString::fromStdString(alteration.patch).split('\n')) {
      const bool is_changed = line.startsWith('+') || line.startsWith('-');
      row.rows.push_back({.cells = {{text_of(line.toStdString())}},
                          .look = is_changed ? Row::Look::Changed : Row::Look::Faint,
                          .spans = true});
    }
    return row;
  }
  return {.cells = {{.text = text_of(alteration.name), .hint = whole},
                    colour_cell(text_of(value_text(old, now))),
                    colour_cell(text_of(value_text(now, old)))},
          .key = key};
}

/// Keyed by their index among the causes.
std::vector<Row> cause_rows(const FrameDiff& diff) {
  std::vector<Row> rows;
  const auto faint = [](const std::string& text) {
    return Row{.cells = {{text_of(text)}}, .look = Row::Look::Faint, .spans = true};
  };
  for (const CauseGroup& group : group_causes(diff.causes)) {
    const DifferingEvent& cause = *group.first;
    const auto key = static_cast<uint64_t>(group.first - diff.causes.data());
    Row& row = rows.emplace_back(
        Row{.cells =
                {{sentence(title_of(cause) + ": " + grouped(cause.pixels) + " pixels").chopped(1)}},
            .key = key,
            .look = Row::Look::Heading,
            .starts_open = true,
            .spans = true});
    for (const Alteration& alteration : cause.alterations)
      row.rows.push_back(alteration_row(alteration, key));
    if (const std::string cost = cost_line(cause); !cost.empty()) row.rows.push_back(faint(cost));
    if (!group.others.empty()) row.rows.push_back(faint("Also in " + list_events(group.others)));
  }
  if (!diff.effects.empty()) rows.push_back(faint("Effects: " + list_events(diff.effects)));
  return rows;
}

class ComparePane : public QWidget {
 public:
  ComparePane(Document& document, const std::function<void()>& asked_why)
      : document_(document),
        summary_(new Caption("compare-summary")),
        marks_(named<QCheckBox>("mark-differences", "Mark differences")),
        banner_(new Banner("compare-banner")),
        causes_(new TreeView("cause-list", {"Cause", "Before", "After"}, {0, 0, 0})) {
    auto* choose = named<QPushButton>("compare", "Compare With…");

    for (const size_t side : {0, 1}) {
      auto* half = new QWidget;
      names_[side] = new Caption(side == 0 ? "before-name" : "after-name");
      canvases_[side] = named<ImageCanvas>(side == 0 ? "before-canvas" : "after-canvas");
      stack(half, {names_[side], canvases_[side]}, canvases_[side]);
      pictures_->addWidget(half);
    }
    auto* halves = new QSplitter(Qt::Vertical);
    halves->addWidget(pictures_);
    halves->addWidget(causes_);
    halves->setSizes({6500, 3500});
    stack(this, {row_of({choose, marks_, nullptr}), summary_, banner_, halves}, halves);

    const auto ask_why = [this, asked_why](uint32_t x, uint32_t y) {
      document_.explain({.x = x, .y = y});
      asked_why();
    };
    connect(choose, &QPushButton::clicked, this, &ComparePane::choose_capture);
    connect(marks_, &QCheckBox::clicked, this, &ComparePane::show_pictures);
    connect(canvases_[1], &ImageCanvas::picked, this,
            [=](QPoint pixel) { ask_why(pixel.x(), pixel.y()); });
    connect(causes_, &TreeView::chosen, this,
            [this](uint64_t index) { mark(cause(index).bounds); });
    connect(causes_, &TreeView::opened, this, [=, this](uint64_t index) {
      if (const auto pixel = cause(index).example) ask_why((*pixel)[0], (*pixel)[1]);
    });
    connect(&document, &Document::changed, this, [this, choose](ResultKind part) {
      choose->setEnabled(document_.can_replay());
      if (part == ResultKind::Comparison) show_comparison();
    });
    choose->setEnabled(false);
    show_comparison();
  }

 protected:
  void resizeEvent(QResizeEvent*) override {
    pictures_->setOrientation(width() < height() ? Qt::Vertical : Qt::Horizontal);
  }

 private:
  const DifferingEvent& cause(size_t index) const {
    return document_.results().comparison->diff.causes.at(index);
  }

  void choose_capture() {
    const QString path = QFileDialog::getOpenFileName(
        this, "The capture from before", QString::fromStdString(document_.path().parent_path()),
        "Captures (*.rdc);;All files (*)");
    if (!path.isEmpty()) document_.compare_with(path.toStdString());
  }

  void mark(const std::optional<PixelBox>& box) {
    const auto side = [](uint32_t number) { return static_cast<int>(number); };
    std::optional<QRect> cells;
    if (box) cells = QRect(side(box->x), side(box->y), side(box->width), side(box->height));
    for (ImageCanvas* canvas : canvases_) canvas->set_marked(cells);
  }

  void show_pictures() {
    const Outcome<Comparison>& found = document_.results().comparison;
    for (const size_t side : {0, 1})
      canvases_[side]->set_images(
          found ? found->pictures[side] : QImage(),
          found && side == 1 && marks_->isChecked() ? found->differing : QImage(), {});
  }

  void show_comparison() {
    const Outcome<Comparison>& found = document_.results().comparison;
    names_[0]->set("Before: " + text_of(document_.choice().compared.filename().string()));
    names_[1]->set("After: " + text_of(document_.path().filename().string()));
    causes_->set_rows(found ? cause_rows(found->diff) : std::vector<Row>());
    show_pictures();
    mark(found && !found->diff.causes.empty() ? cause(0).bounds : std::nullopt);
    std::vector<std::string> warnings;
    for (size_t side = 0; found && side < 2; ++side) {
      for (const std::string& warning : warnings_of(found->diff.info[side]))
        warnings.push_back((side == 0 ? "before: " : "after: ") + warning);
    }
    banner_->show_outcome(found.problem, warnings);
    summary_->set(found ? text_of(verdict_line(found->diff) + ' ' + picture_line(found->diff))
                  : found.pending ? "Comparing…"
                                  : "Choose a capture from before, to see what has changed since");
  }

  Document& document_;
  QSplitter* pictures_ = new QSplitter;
  Caption* summary_;
  QCheckBox* marks_;
  Banner* banner_;
  TreeView* causes_;
  std::array<Caption*, 2> names_{};
  std::array<ImageCanvas*, 2> canvases_{};
};

}  // namespace

QWidget* make_compare_pane(Document& document, const std::function<void()>& asked_why) {
  return new ComparePane(document, asked_why);
}

}  // namespace shaderprobe::ui
