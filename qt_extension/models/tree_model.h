#pragma once

#include <QAbstractItemModel>
#include <QColor>
#include <QImage>
#include <functional>
#include <optional>
#include <vector>

namespace shaderprobe::ui {

struct Cell {
  QString text;
  /// What the cell sorts by, in place of its text. Such a cell is aligned to the right.
  std::optional<double> number;
  /// The length of a bar behind the text, from 0 to 1.
  std::optional<double> bar;
  QString hint;  ///< By default its text.
  /// Either stands before the text.
  QImage picture;
  QColor swatch;
  bool is_link = false;
  /// If not empty, the cell can be edited, and this says what it sets.
  std::string setting;
};

struct Row {
  enum class Look : uint8_t { Plain, Faint, Heading, Changed };

  std::vector<Cell> cells;
  /// What a click on it leads to, such as an event's id.
  std::optional<uint64_t> key;
  Look look = Look::Plain;
  bool starts_open = false;
  std::vector<Row> rows;
  /// Its first cell takes the whole width.
  bool spans = false;
};

/// Shows rows of plain data, which are replaced as a whole.
class TreeModel : public QAbstractItemModel {
 public:
  enum Role {
    kSortRole = Qt::UserRole,
    kBarRole,
    kKeyRole,
    kLookRole,
    kStartsOpenRole,
    kLinkRole,
    kSpansRole
  };

  TreeModel(QStringList headings, QObject* parent);

  /// The cell keeps its text until the rows are replaced.
  std::function<void(const std::string& setting, const QString& value)> edited;

  void set_rows(std::vector<Row> rows);
  /// Of the deepest row with that key.
  QModelIndex index_of(uint64_t key) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& = {}) const override {
    return static_cast<int>(headings_.size());
  }
  QVariant data(const QModelIndex& index, int role) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  struct Node {
    const Row* row;
    size_t parent;
    int place;  ///< Among its parent's rows.
    size_t first_child = 0;
  };

  const Node& node_of(const QModelIndex& index) const {
    return nodes_[index.isValid() ? index.internalId() : 0];
  }

  const Cell& cell_of(const QModelIndex& index) const;

  QStringList headings_;
  Row root_;
  std::vector<Node> nodes_;  ///< Breadth first, so that siblings lie together.
};

}  // namespace shaderprobe::ui
