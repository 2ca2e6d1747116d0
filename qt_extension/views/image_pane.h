#pragma once

#include "qt_extension/views/banner.h"
#include "qt_extension/views/heat_bar.h"
#include "qt_extension/views/image_canvas.h"

namespace shaderprobe::ui {

/// The render target with the heatmap over it. For stages without pixels, the heatmap alone.
class ImagePane : public QWidget {
 public:
  explicit ImagePane(Document& document);

  bool has_image() const;
  /// The picture as it is shown, or with a heatmap what the `heatmap` command would write. Throws
  /// InputError.
  void export_image(const std::filesystem::path& path) const;

 private:
  void follow(Part part);
  void show_targets();
  void show_images();
  void show_selection();
  void show_readout(std::optional<QPoint> shown);
  QImage colored_heat() const;
  /// A long row of threads or vertices is shown wrapped, at this width.
  std::optional<int> wrap() const;
  QPoint cell_of(QPoint shown) const;

  Document& document_;
  QComboBox* targets_;
  ImageCanvas* canvas_;
  HeatBar* heat_bar_;
  Banner* banner_;
  Caption* readout_;
  std::optional<QPoint> marked_;
};

}  // namespace shaderprobe::ui
