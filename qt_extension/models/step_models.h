#pragma once

// Tables that may have a million rows, and so make each cell when it is asked for.

#include <QAbstractTableModel>

#include "qt_extension/document/playback.h"

namespace shaderprobe::ui {

/// Every step of the invocation: its line, and what it did.
class StepsModel : public QAbstractTableModel {
 public:
  StepsModel(const Playback& playback, QObject* parent);

  QString text(uint32_t step) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : 2;
  }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  void show(const Steps* steps);

  const Steps* steps_ = nullptr;
};

/// A row for each pass of a loop, with the last value that the pass gave each variable.
class LoopModel : public QAbstractTableModel {
 public:
  LoopModel(const Playback& playback, QObject* parent);

  const Loops::Loop* loop() const { return loop_; }
  void show(const Loops::Loop* loop);
  /// The step that a cell shows, or else the start of its pass.
  uint32_t step_of(const QModelIndex& index) const;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::optional<uint32_t> write_of(const QModelIndex& index) const;

  const Playback& playback_;
  const Loops::Loop* loop_ = nullptr;
  std::vector<uint32_t> variables_;
  QStringList names_;
};

}  // namespace shaderprobe::ui
