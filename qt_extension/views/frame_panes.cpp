#include "qt_extension/views/frame_panes.h"

#include <QLineEdit>

#include "qt_extension/models/frame_rows.h"
#include "qt_extension/views/banner.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/tree_view.h"

namespace shaderprobe::ui {

QWidget* make_events_pane(Document& document) {
  auto* pane = new QWidget;
  auto* tree = new TreeView("events", {"Event", "Instr.", "Time"}, {0, 7, 9});
  auto* filter = named<QLineEdit>("event-filter");
  auto* banner = new Banner("events-banner");
  filter->setPlaceholderText("Filter events");
  filter->setClearButtonEnabled(true);
  stack(pane, {row_of({filter}), banner, tree}, tree);

  QObject::connect(filter, &QLineEdit::textChanged, tree, [=, &document](const QString& text) {
    tree->set_filter(text);
    tree->select(document.choice().event);
  });
  QObject::connect(tree, &TreeView::chosen, &document, [=, &document](uint64_t id) {
    document.select_event(static_cast<uint32_t>(id));
    tree->select(document.choice().event);
  });
  QObject::connect(&document, &Document::changed, tree, [=, &document](ResultKind part) {
    const Results& results = document.results();
    const Outcome<Ranking>& ranking = results.ranking;
    if (part == ResultKind::Frame || (part == ResultKind::Ranking && !ranking.pending)) {
      tree->set_rows(results.frame ? event_rows(results.frame->events, ranking.value.get())
                                   : std::vector<Row>());
      banner->show_outcome(ranking);
    }
    if (part == ResultKind::Frame || part == ResultKind::Ranking || part == ResultKind::Event)
      tree->select(document.choice().event);
  });
  return pane;
}

QWidget* make_state_pane(Document& document) {
  auto* tree = new TreeView("state", {"Name", "Value"}, {19, 0});
  QObject::connect(&document, &Document::changed, tree, [=, &document](ResultKind part) {
    const Outcome<EventInfo>& event = document.results().event;
    if (part == ResultKind::Event)
      tree->set_rows(event ? state_rows(event->items) : std::vector<Row>());
  });
  return tree;
}

}  // namespace shaderprobe::ui
