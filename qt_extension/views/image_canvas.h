#pragma once

#include <QImage>
#include <QWidget>
#include <optional>

namespace shaderprobe::ui {

/// A picture with colours over it, to zoom, pan and click on.
class ImageCanvas : public QWidget {
  Q_OBJECT

 public:
  ImageCanvas();

  /// Either may be null. `empty_text` shows if both are.
  void set_images(const QImage& base, const QImage& overlay, const QString& empty_text);
  void set_opacity(double opacity);
  void set_marked(std::optional<QRect> cells);
  /// Pans to a cell, unless it is in sight.
  void reveal(QPoint cell);

  void fit();
  /// In pixels of the screen for each cell.
  void set_zoom(double zoom) { zoom_about(QRectF(rect()).center(), zoom / devicePixelRatioF()); }
  double zoom() const { return scale_ * devicePixelRatioF(); }
  QPoint centre_of(QPoint cell) const;
  /// Both images in one, at their own size.
  QImage flattened() const;

  QSize sizeHint() const override { return {480, 320}; }

 Q_SIGNALS:
  void hovered(std::optional<QPoint> cell);
  void picked(QPoint cell);
  void zoomed();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  bool is_empty() const { return base_.isNull() && overlay_.isNull(); }
  std::optional<QPoint> cell_at(QPoint position) const;
  void zoom_about(QPointF position, double scale);
  void paint_layers(QPainter& painter) const;
  void paint_mark(QPainter& painter) const;

  QImage base_, grey_, overlay_;
  QString empty_text_;
  QSize size_;  ///< Kept while there is no image, so that the next one gets the same view.
  double opacity_ = 0.65;
  std::optional<QRect> marked_;
  double scale_ = 1;
  QPointF origin_;
  bool fitted_ = true;
  QPoint pressed_at_;
  bool dragging_ = false;
};

}  // namespace shaderprobe::ui
