#pragma once

#include <QWidget>

#include "replay/analysis/profile.h"

namespace shaderprobe::ui {

/// A profile's call tree, each box as wide as its cost. A double click widens a box to the whole.
class FlameGraph : public QWidget {
  Q_OBJECT

 public:
  FlameGraph();

  /// `shader` is one of `result`'s, or null.
  void set_profile(std::shared_ptr<const ProfileResult> result, const ShaderProfile* shader);
  /// Outlines the boxes of a function, loop or branch.
  void set_marked(Location location);
  /// By index into the shader's tree. Empty for one that is out of sight.
  const std::vector<QRectF>& boxes() const { return boxes_; }

 Q_SIGNALS:
  void chosen(shaderprobe::Location location);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  bool event(QEvent* event) override;

 private:
  void lay_out();
  std::optional<uint32_t> node_at(QPoint position) const;

  std::shared_ptr<const ProfileResult> result_;
  const ShaderProfile* shader_ = nullptr;
  std::vector<QRectF> boxes_;
  uint32_t focus_ = 0;
  Location marked_;
};

}  // namespace shaderprobe::ui
