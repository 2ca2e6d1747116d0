#include "qt_extension/views/sweep_panes.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/source_pane.h"
#include "qt_extension/views/tree_view.h"
#include "replay/analysis/finding_groups.h"
#include "replay/cli/arguments.h"
#include "replay/report/check_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

class MessagesModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(std::shared_ptr<const PrintfResult> result) {
    beginResetModel();
    result_ = std::move(result);
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() || !result_ ? 0 : static_cast<int>(result_->messages.size());
  }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 4; }

  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    const Message& message = result_->messages[index.row()];
    const MessageOrigin& origin = result_->origins[message.origin];
    const std::string place =
        (role == Qt::ToolTipRole ? origin.file + ":" : "") + std::to_string(origin.line);
    const std::array cells = {message.text.substr(0, message.text.find_last_not_of('\n') + 1),
                              describe(message.id.invocation()), place,
                              std::to_string(message.event)};
    const QString text = text_of(cells[index.column()]);
    return role == Qt::DisplayRole ? text : tooltip(text);
  }

  QVariant headerData(int section, Qt::Orientation, int role) const override {
    return role == Qt::DisplayRole
               ? QVariant(QStringList{"Message", "Invocation", "Line", "Event"}.value(section))
               : QVariant();
  }

 private:
  std::shared_ptr<const PrintfResult> result_;
};

QComboBox* make_scope(const char* name) {
  auto* scope = named<QComboBox>(name);
  scope->addItems({"This event", "Whole frame"});
  return scope;
}

std::optional<uint32_t> event_of(const QComboBox& scope, const Document& document) {
  return scope.currentIndex() == 0 ? document.choice().event : std::nullopt;
}

void trace_message(Document& document, Playback& playback, size_t index) {
  if (!document.can_replay()) return;
  const std::shared_ptr<const PrintfResult> result = document.results().messages.value;
  const Message& message = result->messages[index];
  size_t run = 0;
  while (index-- > 0) {
    const Message& earlier = result->messages[index];
    if (earlier.event != message.event || earlier.id.stage != message.id.stage ||
        earlier.id.key != message.id.key)
      break;
    run += earlier.origin == message.origin ? 1 : 0;
  }
  const MessageOrigin& origin = result->origins[message.origin];
  playback.aim_at({{origin.file, origin.line}, run});
  document.select_event(message.event);
  document.select(message.id.selection());
}

/// The first of some findings at one place, with the others beneath it.
Row finding_row(const std::vector<Finding>& findings, const std::vector<size_t>& indices,
                const QString& prefix = {}) {
  const Finding& first = findings[indices[0]];
  uint64_t count = 0;
  for (const size_t index : indices) count += findings[index].count;
  const QString line = QString::number(first.line);
  const QString operands = text_of(operands_text(first));
  Row row{
      .cells = {{.text = prefix + text_of(describe(first)),
                 .hint = text_of(describe_group(findings, indices)) + '\n' + text_of(first.source)},
                {.text = operands,
                 .hint = text_of(describe(first.example.invocation())) + ": " + operands},
                {text_of(grouped(count)), static_cast<double>(count)},
                {line, first.line, {}, text_of(first.file) + ':' + line},
                {QString::number(first.event) + (indices.size() > 1 ? "…" : ""), first.event}},
      .key = indices[0]};
  for (size_t i = 0; indices.size() > 1 && i < indices.size(); ++i)
    row.rows.push_back(finding_row(findings, {indices[i]}));
  return row;
}

std::vector<Row> finding_rows(const CheckResult& result) {
  std::vector<Row> rows;
  for (const FindingGroup& group : group_findings(result.findings)) {
    Row& origin = rows.emplace_back(finding_row(result.findings, group.findings));
    origin.starts_open = origin.rows.empty();
    for (const std::vector<size_t>& echo : group.echoes)
      origin.rows.emplace_back(finding_row(result.findings, echo, "then ")).look = Row::Look::Faint;
  }
  return rows;
}

}  // namespace

QWidget* make_messages_pane(Document& document, Playback& playback, const SourcePane& source) {
  auto* pane = new QWidget;
  QComboBox* scope = make_scope("message-scope");
  auto* variables = named<QLineEdit>("log-variables");
  auto* collect = named<QPushButton>("collect", "Collect");
  auto* count = named<QLabel>("message-count");
  auto* banner = new Banner("messages-banner");
  auto* model = new MessagesModel(pane);
  QTableView* table = make_table("messages");
  variables->setPlaceholderText("Variables to print after the cursor's line, or empty for printf");
  table->setModel(model);
  table->setShowGrid(false);
  table->verticalHeader()->hide();
  table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (const auto& [column, digits] : {std::pair(1, 28), {2, 6}, {3, 7}})
    table->setColumnWidth(column, digits * table->fontMetrics().horizontalAdvance('0'));
  stack(pane, {row_of({scope, variables, collect, count}, variables), banner, table}, table);

  const auto ask = [=, &document, &source] {
    PrintfRequest request{event_of(*scope, document)};
    const std::string names = variables->text().trimmed().toStdString();
    try {
      const Location at = source.cursor_location();
      if (!names.empty())
        request.point = {{std::string(source.source().file_name(at)), at.line},
                         cli::parse_names("the field", names)};
      document.collect_messages(request);
    } catch (const InputError& error) {
      banner->show_outcome(error.what(), {});
    }
  };
  QObject::connect(collect, &QPushButton::clicked, pane, ask);
  QObject::connect(variables, &QLineEdit::returnPressed, pane, ask);
  QObject::connect(table, &QTableView::clicked, pane, [&](const QModelIndex& index) {
    trace_message(document, playback, index.row());
  });
  QObject::connect(&document, &Document::changed, pane, [=, &document](ResultKind part) {
    collect->setEnabled(document.can_replay());
    if (part != ResultKind::Messages) return;
    const Outcome<PrintfResult>& messages = document.results().messages;
    model->show(messages.value);
    if (messages) scope->setCurrentIndex(messages->info.event ? 0 : 1);
    count->setText(messages           ? text_of(grouped(messages->messages.size()))
                   : messages.pending ? "…"
                                      : "");
    banner->show_outcome(messages);
    if (messages && !messages->failure.empty())
      banner->show_outcome(messages->failure + "; these messages are from before that", {});
  });
  return pane;
}

QWidget* make_findings_pane(Document& document, Playback& playback) {
  auto* pane = new QWidget;
  QComboBox* scope = make_scope("check-scope");
  auto* check = named<QPushButton>("check", "Check");
  auto* summary = new Caption("check-summary");
  auto* banner = new Banner("findings-banner");
  auto* tree =
      new TreeView("findings", {"Finding", "Example", "Count", "Line", "Event"}, {0, 24, 8, 6, 6});
  const char* idle = "NaNs, unwritten values, races, bad indices and undefined results";
  summary->set(idle);
  scope->setCurrentIndex(1);
  stack(pane, {row_of({scope, check, summary}, summary), banner, tree}, tree);

  QObject::connect(check, &QPushButton::clicked, pane,
                   [=, &document] { document.check({event_of(*scope, document)}); });
  QObject::connect(tree, &TreeView::chosen, pane, [&](uint64_t index) {
    if (!document.can_replay()) return;
    const Finding finding = document.results().findings->findings[index];
    playback.aim_at({{finding.file, finding.line}});
    document.select_finding(finding);
  });
  QObject::connect(&document, &Document::changed, pane, [=, &document](ResultKind part) {
    check->setEnabled(document.can_replay());
    if (part != ResultKind::Findings) return;
    const Outcome<CheckResult>& result = document.results().findings;
    if (result) scope->setCurrentIndex(result->info.event ? 0 : 1);
    tree->set_rows(result ? finding_rows(*result) : std::vector<Row>());
    summary->set(result ? text_of(summary_of(*result)) : result.pending ? "Checking…" : idle);
    banner->show_outcome(result);
  });
  return pane;
}

}  // namespace shaderprobe::ui
