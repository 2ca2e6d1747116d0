#include "qt_extension/models/tree_model.h"

#include "qt_extension/models/text.h"
namespace shaderprobe::ui {

TreeModel::TreeModel(QStringList headings, QObject* parent)
    : QAbstractItemModel(parent), headings_(std::move(headings)), nodes_{{&root_, 0, 0}} {}

void TreeModel::set_rows(std::vector<Row> rows) {
  beginResetModel();
  root_.rows = std::move(rows);
  nodes_.resize(1);
  for (size_t parent = 0; parent < nodes_.size(); ++parent) {
    nodes_[parent].first_child = nodes_.size();
    int place = 0;
    for (const Row& row : nodes_[parent].row->rows) nodes_.push_back({&row, parent, place++});
  }
  endResetModel();
}

QModelIndex TreeModel::index_of(uint64_t key) const {
  for (size_t i = nodes_.size(); i-- > 1;) {
    if (nodes_[i].row->key == key) return createIndex(nodes_[i].place, 0, i);
  }
  return {};
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, node_of(parent).first_child + row);
}

QModelIndex TreeModel::parent(const QModelIndex& child) const {
  const size_t parent = node_of(child).parent;
  return parent == 0 ? QModelIndex() : createIndex(nodes_[parent].place, 0, parent);
}

int TreeModel::rowCount(const QModelIndex& parent) const {
  return parent.column() > 0 ? 0 : static_cast<int>(node_of(parent).row->rows.size());
}

const Cell& TreeModel::cell_of(const QModelIndex& index) const {
  static const Cell empty;
  const std::vector<Cell>& cells = node_of(index).row->cells;
  const auto column = static_cast<size_t>(index.column());
  return column < cells.size() ? cells[column] : empty;
}

Qt::ItemFlags TreeModel::flags(const QModelIndex& index) const {
  return QAbstractItemModel::flags(index).setFlag(Qt::ItemIsEditable,
                                                  !cell_of(index).setting.empty());
}

bool TreeModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  const Cell cell = cell_of(index);
  if (role == Qt::EditRole && !cell.setting.empty() && value.toString() != cell.text)
    edited(cell.setting, value.toString());
  return false;
}

QVariant TreeModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Row& row = *node_of(index).row;
  const Cell& cell = cell_of(index);
  switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
      return cell.text;
    case Qt::DecorationRole:
      if (cell.swatch.isValid()) return cell.swatch;
      return cell.picture.isNull() ? QVariant() : cell.picture;
    case kSpansRole:
      return row.spans;
    case kLinkRole:
      return cell.is_link;
    case Qt::ToolTipRole:
      return tooltip(cell.hint.isEmpty() ? cell.text : cell.hint);
    case Qt::TextAlignmentRole:
      return static_cast<int>((cell.number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    case kSortRole:
      return cell.number ? QVariant(*cell.number) : QVariant(cell.text);
    case kBarRole:
      return cell.bar ? QVariant(*cell.bar) : QVariant();
    case kKeyRole:
      return row.key ? QVariant(static_cast<qulonglong>(*row.key)) : QVariant();
    case kLookRole:
      return static_cast<int>(row.look);
    case kStartsOpenRole:
      return row.starts_open;
    default:
      return {};
  }
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  return headings_.value(section);
}

}  // namespace shaderprobe::ui
