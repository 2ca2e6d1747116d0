#pragma once

#include "qt_extension/document/overlay.h"
#include "qt_extension/views/banner.h"
#include "qt_extension/views/display_bar.h"
#include "qt_extension/views/heat_bar.h"
#include "qt_extension/views/image_canvas.h"

class QToolButton;

namespace shaderprobe::ui {

/// The final image, any other, or the render target with an overlay. For stages without pixels, the
/// overlay alone.
class ImagePane : public QWidget {
 public:
  explicit ImagePane(Document& document);

  bool has_image() const;
  /// The picture as it is shown, or with a heatmap or a variable what their commands would write.
  /// Throws InputError.
  void export_image(const std::filesystem::path& path) const;

 private:
  void follow(ResultKind part);
  void show_targets();
  void add_image(const QString& text, std::function<void()> choose, bool is_shown);
  /// As the user has set the display.
  QImage rendered(const Picture* own);
  void show_images();
  void show_selection();
  void show_readout(std::optional<QPoint> shown);
  QImage colored_overlay() const;
  const Picture* picture() const;
  /// A long row of threads or vertices is shown wrapped, at this width.
  std::optional<int> wrap() const;
  QPoint cell_of(QPoint shown) const;

  Document& document_;
  QComboBox* targets_;
  ImageCanvas* canvas_;
  DisplayBar* display_bar_;
  HeatBar* heat_bar_;
  Banner* banner_;
  Caption* readout_;
  QToolButton* before_;
  /// For each item of `targets_`.
  std::vector<std::function<void()>> choices_;
  std::optional<Overlay> overlay_;
  std::optional<QPoint> marked_;
};

}  // namespace shaderprobe::ui
