#pragma once

#include <QWidget>

#include "qt_extension/document/document.h"

class QComboBox;
class QLineEdit;
class QPushButton;
class QSlider;

namespace shaderprobe::ui {

/// The heatmap's controls and its legend.
class HeatBar : public QWidget {
  Q_OBJECT

 public:
  explicit HeatBar(Document& document);

  /// The user's, or else the 1st to the 99th percentile.
  std::array<double, 2> range() const;
  double opacity() const;

 Q_SIGNALS:
  void range_changed();
  void opacity_changed();

 private:
  void show_choice();
  void show_range();
  void choose();

  Document& document_;
  QComboBox* metric_;
  QComboBox* scope_;
  QSlider* opacity_;
  QPushButton* hottest_;
  QLineEdit* low_;
  QLineEdit* high_;
  QWidget* legend_;
  QWidget* legend_row_;
  Metric ranged_metric_ = Metric::Time;
};

}  // namespace shaderprobe::ui
