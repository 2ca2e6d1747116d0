#include "qt_extension/models/step_models.h"

#include "qt_extension/models/text.h"
#include "qt_extension/models/tree_model.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {

StepsModel::StepsModel(const Playback& playback, QObject* parent) : QAbstractTableModel(parent) {
  connect(&playback, &Playback::invocation_leaving, this, [this] { show(nullptr); });
  connect(&playback, &Playback::invocation_changed, this,
          [this, &playback] { show(playback.has_invocation() ? &playback.steps() : nullptr); });
}

void StepsModel::show(const Steps* steps) {
  beginResetModel();
  steps_ = steps;
  endResetModel();
}

QString StepsModel::text(uint32_t index) const {
  const Step step = (*steps_)[index];
  const SiteTable& table = steps_->table();
  if (step.kind() == StepKind::Line)
    return text_of(without_indent(table.source.text(step.location())));
  const char* start = step.kind() == StepKind::Input    ? "in "
                      : step.kind() == StepKind::Output ? "out "
                                                        : "    ";
  return start + text_of(step_text(table, step));
}

int StepsModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() || steps_ == nullptr ? 0 : static_cast<int>(steps_->size());
}

QVariant StepsModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Step step = (*steps_)[index.row()];
  if (role == TreeModel::kLookRole)
    return static_cast<int>(step.kind() == StepKind::Line ? Row::Look::Faint : Row::Look::Plain);
  if (role == Qt::ToolTipRole) return tooltip(text(index.row()).trimmed());
  if (role != Qt::DisplayRole) return {};
  if (index.column() == 1) return text(index.row());
  return step.location().known() ? QString::number(step.location().line) : QString();
}

QVariant StepsModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Vertical) return section;
  return section == 0 ? "Line" : "Step";
}

LoopModel::LoopModel(const Playback& playback, QObject* parent)
    : QAbstractTableModel(parent), playback_(playback) {
  connect(&playback, &Playback::invocation_leaving, this, [this] { show(nullptr); });
}

void LoopModel::show(const Loops::Loop* loop) {
  if (loop == loop_) return;
  beginResetModel();
  loop_ = loop;
  variables_ = loop == nullptr ? std::vector<uint32_t>() : playback_.loops().variables_of(*loop);
  names_.clear();
  for (const uint32_t variable : variables_)
    names_ << text_of(playback_.table().variables[variable].name);
  endResetModel();
}

std::optional<uint32_t> LoopModel::write_of(const QModelIndex& index) const {
  return playback_.loops().last_write(*loop_, index.row(), variables_[index.column()]);
}

uint32_t LoopModel::step_of(const QModelIndex& index) const {
  return write_of(index).value_or(loop_->passes[index.row()]);
}

int LoopModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() || loop_ == nullptr ? 0 : static_cast<int>(loop_->passes.size());
}

int LoopModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(variables_.size());
}

QVariant LoopModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
  const std::optional<uint32_t> write = write_of(index);
  if (!write) return {};
  const Step step = playback_.steps()[*write];
  if (role == Qt::ToolTipRole) return tooltip(text_of(step_text(playback_.table(), step)));
  const QString name = text_of(step.name());
  const QString value =
      step.value().exists() ? text_of(to_text(playback_.table().types, step.value())) : "";
  return name == names_[index.column()] ? value : name + " = " + value;
}

QVariant LoopModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole) return {};
  return orientation == Qt::Vertical ? QVariant(section + 1) : QVariant(names_.value(section));
}

}  // namespace shaderprobe::ui
