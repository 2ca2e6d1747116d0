#include "qt_extension/views/timings_pane.h"

#include <QCheckBox>
#include <QComboBox>
#include <QScrollArea>
#include <QSplitter>

#include "qt_extension/models/frame_rows.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/flame_graph.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/tree_view.h"
#include "replay/report/advice_text.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

constexpr int kSavingColumn = 1, kSelfColumn = 2;

QString summary_of(const ProfileResult& result) {
  const std::string count =
      grouped(result.invocations()) + (result.invocations() == 1 ? " invocation" : " invocations");
  if (result.gpu_time)
    return text_of(count + " in " + duration(*result.gpu_time) + ". " +
                   std::string(kSavingsNeedNotAddUp));
  if (!result.timings.empty()) return text_of(count + "; " + timing_line(result.timings[0]));
  return text_of(count + "; costs are instructions, as " +
                 (result.is_on_cpu ? "the device is a CPU" : "there is no clock"));
}

}  // namespace

TimingsPane::TimingsPane(Document& document, SourcePane& source)
    : document_(document),
      source_(source),
      shaders_(named<QComboBox>("timed-shader")),
      selection_only_(named<QCheckBox>("time-selection", "Selection only")),
      regions_(named<QCheckBox>("regions", "Loops and branches")),
      summary_(new Caption("timings-summary")),
      causes_(new Caption("causes")),
      banner_(new Banner("timings-banner")),
      table_(new TreeView("functions",
                          {"Function", "Saving", "Self", "Total", "Calls", "Instr.", "Line"},
                          {0, 20, 9, 9, 7, 7, 5})),
      flames_(new FlameGraph) {
  selection_only_->setToolTip(
      "Time the traced pixel, thread or vertex in place of the whole event");
  table_->setSortingEnabled(true);
  table_->sortByColumn(kSelfColumn, Qt::DescendingOrder);
  table_->hideColumn(kSavingColumn);
  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidgetResizable(true);
  scroller->setWidget(flames_);
  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->addWidget(table_);
  splitter->addWidget(scroller);
  splitter->setSizes({1100, 900});
  stack(this,
        {row_of({shaders_, selection_only_, regions_, nullptr}), banner_, splitter, causes_,
         summary_},
        splitter);

  shaders_->hide();
  connect(shaders_, qOverload<int>(&QComboBox::activated), &document,
          &Document::select_timed_shader);
  connect(selection_only_, &QCheckBox::clicked, &document, &Document::set_time_selection);
  connect(regions_, &QCheckBox::clicked, this, &TimingsPane::show_profile);
  connect(table_, &TreeView::chosen, this, [this](uint64_t key) { choose(location_of(key)); });
  connect(flames_, &FlameGraph::chosen, this, [this](Location location) {
    table_->select(key_of(location));
    choose(location);
  });
  connect(&document, &Document::changed, this, [this](ResultKind part) {
    if (part == ResultKind::Profile) show_profile();
  });
}

void TimingsPane::list_shaders() {
  shaders_->clear();
  if (const ShaderProfile* shown = shader()) {
    for (const ShaderProfile& each : document_.results().profile->shaders) {
      const std::string file(
          each.source.file_name(each.tree.empty() ? Location{0} : each.tree[0].location));
      shaders_->addItem(text_of(std::string(name_of(each.stage)) + ": " + file));
      if (&each == shown) shaders_->setCurrentIndex(shaders_->count() - 1);
    }
  }
  shaders_->setVisible(shaders_->count() > 1);
}

void TimingsPane::show_profile() {
  const Outcome<ProfileResult>& profile = document_.results().profile;
  list_shaders();
  selection_only_->setEnabled(document_.can_replay());
  selection_only_->setChecked(document_.choice().time_selection);
  table_->set_rows(shader() != nullptr ? function_rows(*profile, *shader(), regions_->isChecked())
                                       : std::vector<Row>());
  const bool has_savings = shader() != nullptr && !shader()->savings.empty();
  if (shader() != nullptr && has_savings == table_->isColumnHidden(kSavingColumn)) {
    table_->setColumnHidden(kSavingColumn, !has_savings);
    table_->sortByColumn(has_savings ? kSavingColumn : kSelfColumn, Qt::DescendingOrder);
  }
  QStringList causes;
  for (const std::string& cause :
       shader() != nullptr ? causes_of(*shader()) : std::vector<std::string>())
    causes << text_of(cause);
  causes_->set(causes.join(' '), causes.join('\n'));
  causes_->setVisible(!causes.isEmpty());
  flames_->set_profile(profile.value, shader());
  summary_->set(profile ? summary_of(*profile) : profile.pending ? "Timing…" : "");
  banner_->show_outcome(profile);
}

void TimingsPane::choose(Location location) {
  flames_->set_marked(location);
  source_.reveal(shader()->source.file_name(location), location.line);
}

}  // namespace shaderprobe::ui
