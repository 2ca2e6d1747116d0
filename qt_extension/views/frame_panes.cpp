#include "qt_extension/views/frame_panes.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>

#include "qt_extension/models/event_rows.h"
#include "qt_extension/models/frame_rows.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/banner.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/tree_view.h"

namespace shaderprobe::ui {

QWidget* make_events_pane(Document& document) {
  auto* pane = new QWidget;
  auto* tree = new TreeView("events", {"Event", "Instr.", "Time", "Shader"}, {0, 7, 9, 16});
  auto* filter = named<QLineEdit>("event-filter");
  auto* order = named<QComboBox>("event-order");
  auto* banner = new Banner("events-banner");
  tree->setUniformRowHeights(false);
  tree->header()->moveSection(3, 1);
  filter->setPlaceholderText("Filter events");
  filter->setClearButtonEnabled(true);
  order->addItems({"In order", "Costliest first"});
  stack(pane, {row_of({filter, order}, filter), banner, tree}, tree);

  const auto list = [=, &document] {
    const Results& results = document.results();
    tree->set_rows(!results.frame               ? std::vector<Row>()
                   : order->currentIndex() == 0 ? event_rows(results)
                                                : costliest_event_rows(results));
    if (!filter->text().isEmpty()) tree->set_filter(filter->text());
    tree->select(document.choice().event);
  };
  QObject::connect(order, qOverload<int>(&QComboBox::activated), tree, list);
  QObject::connect(filter, &QLineEdit::textChanged, tree, [=, &document](const QString& text) {
    tree->set_filter(text);
    tree->select(document.choice().event);
  });
  QObject::connect(tree, &TreeView::chosen, &document,
                   [&document](uint64_t id) { document.select_event(static_cast<uint32_t>(id)); });
  QObject::connect(&document, &Document::changed, tree, [=, &document](ResultKind part) {
    const Outcome<Ranking>& ranking = document.results().ranking;
    if (part == ResultKind::Event) tree->select(document.choice().event);
    if (part == ResultKind::Frame || part == ResultKind::Thumbnails ||
        (part == ResultKind::Ranking && !ranking.pending)) {
      list();
      banner->show_outcome(ranking);
    }
  });
  return pane;
}

QWidget* make_state_pane(Document& document) {
  auto* pane = new QWidget;
  auto* tree = new TreeView("state", {"Name", "Value"}, {24, 0});
  auto* banner = new Banner("state-banner");
  stack(pane, {banner, tree}, tree);

  QObject::connect(
      tree, &TreeView::edited, pane, [&document](const std::string& name, const QString& value) {
        Edits edits = document.choice().edits;
        const std::optional<uint32_t> event = document.choice().event;
        std::erase_if(edits.settings,
                      [&](const Setting& old) { return old.name == name && old.event == event; });
        edits.settings.push_back({name, value.toStdString(), event});
        document.apply(edits);
      });
  QObject::connect(&document, &Document::changed, pane, [=, &document](ResultKind part) {
    const Results& results = document.results();
    if (part != ResultKind::Event && part != ResultKind::Edit) return;
    Edits edits = document.choice().edits;
    const std::vector<Setting> settings = std::exchange(edits.settings, {});
    std::map<std::string, std::string> values;
    for (const Setting& setting : settings) {
      if (setting.event == document.choice().event) values[setting.name] = setting.value;
    }
    if (part == ResultKind::Event)
      tree->set_rows(results.event ? state_rows(results.event->items, values) : std::vector<Row>());

    const Outcome<EditInfo>& edit = results.edit;
    const QString gain =
        settings.empty() ? "" : "Constants are set. " + (edit ? text_of(edit->summary) : "");
    banner->show_message(Ink::Note, edit.pending ? "Applying…" : gain);
    if (!edit.problem.empty()) banner->show_outcome(edit.problem, {});
    if (!settings.empty()) banner->offer("Revert", [&document, edits] { document.apply(edits); });
  });
  return pane;
}

}  // namespace shaderprobe::ui
