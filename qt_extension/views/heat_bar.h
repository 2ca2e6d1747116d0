#pragma once

#include <QWidget>

#include "qt_extension/document/document.h"

class QComboBox;
class QLineEdit;
class QPushButton;
class QSlider;

namespace shaderprobe::ui {

class Legend;

/// The overlay's controls and its legend.
class HeatBar : public QWidget {
  Q_OBJECT

 public:
  explicit HeatBar(Document& document);

  /// The user's, or else the overlay's own.
  std::array<double, 2> range() const;
  double opacity() const;
  /// Its owner places this, as the rest is hidden while there is no overlay.
  QComboBox* metric_box() const { return metric_; }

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
  Legend* legend_;
  QWidget* legend_row_;
  std::string ranged_title_;
  std::array<double, 2> usual_range_ = {0, 1};
};

}  // namespace shaderprobe::ui
