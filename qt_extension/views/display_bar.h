#pragma once

#include <QWidget>

#include "qt_extension/document/document.h"

class QComboBox;
class QDoubleSpinBox;
class QSpinBox;

namespace shaderprobe::ui {

/// Chooses the channels, exposure, gamma, mip and layer of the picture.
class DisplayBar : public QWidget {
 public:
  /// `changed` is called when display() has.
  DisplayBar(Document& document, const std::function<void()>& changed);

  Display display() const;
  /// Null if there is none.
  void show_picture(const Picture* picture);

 private:
  void choose_subimage();

  Document& document_;
  QComboBox* channels_;
  QDoubleSpinBox* exposure_;
  QDoubleSpinBox* gamma_;
  QSpinBox* mip_;
  QSpinBox* layer_;
  std::optional<Picture::Origin> origin_;
};

}  // namespace shaderprobe::ui
