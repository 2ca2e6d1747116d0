#pragma once

#include <QStyledItemDelegate>
#include <QTreeView>
#include <map>

#include "qt_extension/models/tree_model.h"

class QSortFilterProxyModel;
class QTableView;

namespace shaderprobe::ui {

/// Draws the looks and the bars of TreeModel's roles.
class CellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;
  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

/// Rows of one height, so that a million of them need no layout.
QTableView* make_table(const char* name);

/// Shows rows, and keeps what the user has opened and scrolled to when they are replaced.
class TreeView : public QTreeView {
  Q_OBJECT

 public:
  /// `widths` are in digits of the font; the columns with 0 share the rest.
  TreeView(const char* name, const QStringList& headings, const std::vector<int>& widths);

  void set_rows(std::vector<Row> rows);
  void set_filter(const QString& text);
  /// Makes the row with that key the current one, with no signal.
  void select(std::optional<uint64_t> key);

 Q_SIGNALS:
  /// The user has moved to a row that has a key.
  void chosen(uint64_t key);
  void opened(uint64_t key);
  /// See Cell::setting.
  void edited(const std::string& setting, const QString& value);

 protected:
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void focusInEvent(QFocusEvent* event) override;

 private:
  void restore(const QModelIndex& parent, const QString& path);
  void remember(const QModelIndex& index, bool open);

  TreeModel* rows_;
  QSortFilterProxyModel* proxy_;
  std::map<QString, bool> opened_;  ///< By the names that lead to a row.
  bool quiet_ = false;
};

}  // namespace shaderprobe::ui
