#include "qt_extension/views/tree_view.h"

#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QTableView>

#include "qt_extension/views/theme.h"

namespace shaderprobe::ui {
namespace {

/// Keeps the rows that hold the text in any column, with all that is above and beneath them.
class Filter : public QSortFilterProxyModel {
 public:
  using QSortFilterProxyModel::QSortFilterProxyModel;

  void set_text(const QString& text) {
    text_ = text;
    invalidate();
  }

 protected:
  bool filterAcceptsRow(int row, const QModelIndex& parent) const override {
    if (text_.isEmpty()) return true;
    for (int column = 0; column < sourceModel()->columnCount(); ++column) {
      const QVariant text = sourceModel()->index(row, column, parent).data(TreeModel::kSortRole);
      if (text.userType() == QMetaType::QString &&
          text.toString().contains(text_, Qt::CaseInsensitive))
        return true;
    }
    return parent.isValid() && filterAcceptsRow(parent.row(), parent.parent());
  }

 private:
  QString text_;
};

}  // namespace

void CellDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
  QStyledItemDelegate::initStyleOption(option, index);
  const auto look = static_cast<Row::Look>(index.data(TreeModel::kLookRole).toInt());
  option->font.setBold((look == Row::Look::Heading && index.column() == 0) ||
                       (look == Row::Look::Changed && index.column() < 2));
  if (index.data(TreeModel::kLinkRole).toBool()) {
    option->font.setUnderline(true);
    option->palette.setColor(QPalette::Text, ink(Ink::Note));
  }
  if (!option->icon.isNull()) {
    const QVariant decoration = index.data(Qt::DecorationRole);
    const int line = option->fontMetrics.height();
    const bool is_picture = decoration.userType() == QMetaType::QImage;
    option->decorationSize = is_picture ? QSize(4 * line, 9 * line / 4) : QSize(line - 4, line - 4);
    // A selected row would tint it.
    option->icon.addPixmap(option->icon.pixmap(option->decorationSize), QIcon::Selected);
  }
  if (look == Row::Look::Faint) option->palette.setColor(QPalette::Text, ink(Ink::Faint));
  if (look == Row::Look::Changed) option->palette.setColor(QPalette::Text, ink(Ink::Changed));
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
  if (const QVariant part = index.data(TreeModel::kBarRole); part.isValid()) {
    QRectF bar = option.rect.adjusted(1, 2, -1, -2);
    bar.setWidth(bar.width() * std::clamp(part.toDouble(), 0.0, 1.0));
    painter->fillRect(bar, wash(Ink::Cost));
  }
  QStyledItemDelegate::paint(painter, option, index);
}

QTableView* make_table(const char* name) {
  auto* table = new QTableView;
  table->setObjectName(name);
  table->setFrameShape(QFrame::NoFrame);
  table->setWordWrap(false);
  table->setItemDelegate(new CellDelegate(table));
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->horizontalHeader()->setHighlightSections(false);
  table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  QHeaderView* rows = table->verticalHeader();
  rows->setSectionResizeMode(QHeaderView::Fixed);
  rows->setHighlightSections(false);
  rows->setMinimumSectionSize(1);
  rows->setDefaultSectionSize(table->fontMetrics().height() + 3);
  return table;
}

TreeView::TreeView(const char* name, const QStringList& headings, const std::vector<int>& widths)
    : rows_(new TreeModel(headings, this)), proxy_(new Filter(this)) {
  setObjectName(name);
  rows_->edited = [this](const std::string& setting, const QString& value) {
    Q_EMIT edited(setting, value);
  };
  proxy_->setSourceModel(rows_);
  proxy_->setSortRole(TreeModel::kSortRole);
  proxy_->setRecursiveFilteringEnabled(true);
  QTreeView::setModel(proxy_);
  setItemDelegate(new CellDelegate(this));
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setFrameShape(QFrame::NoFrame);
  const int digit = fontMetrics().horizontalAdvance('0');
  setIndentation(2 * digit);
  header()->setStretchLastSection(false);
  header()->setMinimumSectionSize(4 * digit);
  for (int column = 0; column < headings.size(); ++column) {
    header()->resizeSection(column, widths[column] * digit);
    if (widths[column] == 0) header()->setSectionResizeMode(column, QHeaderView::Stretch);
  }
  connect(this, &QTreeView::expanded, this, [this](const QModelIndex& at) { remember(at, true); });
  connect(this, &QTreeView::collapsed, this,
          [this](const QModelIndex& at) { remember(at, false); });
  const auto with_key = [this](void (TreeView::*signal)(uint64_t)) {
    return [this, signal](const QModelIndex& index) {
      const QVariant key = index.data(TreeModel::kKeyRole);
      if (key.isValid()) (this->*signal)(key.toULongLong());
    };
  };
  connect(this, &QTreeView::clicked, this, with_key(&TreeView::chosen));
  connect(this, &QTreeView::doubleClicked, this, with_key(&TreeView::opened));
}

void TreeView::remember(const QModelIndex& index, bool open) {
  if (quiet_) return;
  QString path;
  for (QModelIndex at = index; at.isValid(); at = at.parent())
    path.prepend('\n' + at.data().toString());
  opened_[path] = open;
}

void TreeView::restore(const QModelIndex& parent, const QString& path) {
  for (int row = 0, rows = proxy_->rowCount(parent); row < rows; ++row) {
    const QModelIndex index = proxy_->index(row, 0, parent);
    if (index.data(TreeModel::kSpansRole).toBool()) setFirstColumnSpanned(row, parent, true);
    if (!proxy_->hasChildren(index)) continue;
    const QString own = path + '\n' + index.data().toString();
    const auto known = opened_.find(own);
    if (known != opened_.end() ? known->second : index.data(TreeModel::kStartsOpenRole).toBool()) {
      expand(index);
      restore(index, own);
    }
  }
}

void TreeView::set_rows(std::vector<Row> rows) {
  const QScopedValueRollback quiet(quiet_, true);
  const int scrolled = verticalScrollBar()->value();
  setRootIsDecorated(std::ranges::any_of(rows, [](const Row& row) { return !row.rows.empty(); }));
  rows_->set_rows(std::move(rows));
  restore({}, {});
  executeDelayedItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

void TreeView::set_filter(const QString& text) {
  const QScopedValueRollback quiet(quiet_, true);
  static_cast<Filter*>(proxy_)->set_text(text);
  text.isEmpty() ? restore({}, {}) : expandAll();
}

void TreeView::select(std::optional<uint64_t> key) {
  const QScopedValueRollback quiet(quiet_, true);
  const QModelIndex index = key ? proxy_->mapFromSource(rows_->index_of(*key)) : QModelIndex();
  if (index != currentIndex().siblingAtColumn(0)) setCurrentIndex(index);
}

void TreeView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  QTreeView::currentChanged(current, previous);
  const QVariant key = current.data(TreeModel::kKeyRole);
  // A click is reported when it ends.
  if (!quiet_ && key.isValid() && state() == NoState && hasFocus() &&
      QGuiApplication::mouseButtons() == Qt::NoButton) {
    Q_EMIT chosen(key.toULongLong());
  }
}

void TreeView::focusInEvent(QFocusEvent* event) {
  // Qt makes the first row the current one, which the user has not chosen.
  const QScopedValueRollback quiet(quiet_, true);
  QTreeView::focusInEvent(event);
}

}  // namespace shaderprobe::ui
