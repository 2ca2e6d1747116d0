#include "qt_extension/views/image_canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "qt_extension/views/theme.h"

namespace shaderprobe::ui {
namespace {

constexpr double kLeastScale = 1.0 / 64;
constexpr double kMaxScale = 256;

}  // namespace

ImageCanvas::ImageCanvas() {
  setObjectName("canvas");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::CrossCursor);
  setMinimumSize(100, 60);
}

void ImageCanvas::set_images(const QImage& base, const QImage& overlay, const QString& empty_text) {
  if (base.cacheKey() != base_.cacheKey()) grey_ = {};
  base_ = base;
  overlay_ = overlay;
  empty_text_ = empty_text;
  if (grey_.isNull() && !overlay.isNull())
    grey_ = base.convertToFormat(QImage::Format_Grayscale8).convertToFormat(QImage::Format_RGB32);
  const QSize size = base.isNull() ? overlay.size() : base.size();
  if (!is_empty() && std::exchange(size_, size) != size) fit();
  update();
}

void ImageCanvas::set_opacity(double opacity) {
  opacity_ = opacity;
  update();
}

void ImageCanvas::set_marked(std::optional<QRect> cells) {
  marked_ = cells;
  update();
}

void ImageCanvas::reveal(QPoint cell) {
  if (fitted_ || rect().contains(centre_of(cell))) return;
  origin_ += rect().center() - centre_of(cell);
  update();
}

void ImageCanvas::fit() {
  fitted_ = true;
  if (size_.isEmpty()) return;
  scale_ = std::clamp(std::min((width() - 8.0) / size_.width(), (height() - 8.0) / size_.height()),
                      kLeastScale, kMaxScale / 4);
  origin_ = QRectF(rect()).center() - QPointF(size_.width(), size_.height()) * scale_ / 2;
  update();
  Q_EMIT zoomed();
}

void ImageCanvas::zoom_about(QPointF position, double scale) {
  scale = std::clamp(scale, kLeastScale, kMaxScale);
  origin_ = position - (position - origin_) * scale / scale_;
  scale_ = scale;
  fitted_ = false;
  update();
  Q_EMIT zoomed();
}

QPoint ImageCanvas::centre_of(QPoint cell) const {
  return (origin_ + (cell + QPointF(0.5, 0.5)) * scale_ - QPointF(0.5, 0.5)).toPoint();
}

std::optional<QPoint> ImageCanvas::cell_at(QPoint position) const {
  const QPointF at = (position + QPointF(0.5, 0.5) - origin_) / scale_;
  const QPoint cell(static_cast<int>(std::floor(at.x())), static_cast<int>(std::floor(at.y())));
  return !is_empty() && QRect({}, size_).contains(cell) ? std::optional(cell) : std::nullopt;
}

void ImageCanvas::paint_layers(QPainter& painter) const {
  painter.fillRect(QRect({}, size_), Qt::black);
  painter.drawImage(0, 0, base_);
  if (overlay_.isNull()) return;
  // In grey, so that the picture's colours cannot be taken for the overlay's.
  painter.setOpacity(std::min(opacity_ * 3, 1.0));
  painter.drawImage(0, 0, grey_);
  painter.setOpacity(base_.isNull() ? 1 : opacity_);
  painter.drawImage(0, 0, overlay_);
}

QImage ImageCanvas::flattened() const {
  if (is_empty()) return {};
  QImage image(size_, QImage::Format_RGB32);
  QPainter painter(&image);
  paint_layers(painter);
  return image;
}

void ImageCanvas::paint_mark(QPainter& painter) const {
  const QRectF box(origin_ + QPointF(marked_->topLeft()) * scale_,
                   QSizeF(marked_->size()) * scale_);
  const double grow = std::max(0.0, 4 - box.width() / 2);
  const QRectF ring = box.adjusted(-grow, -grow, grow, grow);
  const QPointF middle = ring.center();
  for (const QPen& pen : {QPen(Qt::black, 3), QPen(Qt::white, 1)}) {
    painter.setPen(pen);
    painter.drawRect(ring);
    for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)}) {
      const QPointF edge = middle + QPointF(way.x() * ring.width(), way.y() * ring.height()) / 2;
      painter.drawLine(edge, edge + way * 7);
    }
  }
}

void ImageCanvas::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().color(QPalette::Window).darker(is_dark() ? 150 : 112));
  if (is_empty()) {
    painter.setPen(ink(Ink::Faint));
    return painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, empty_text_);
  }
  painter.save();
  painter.translate(origin_);
  painter.scale(scale_, scale_);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, zoom() < 1);
  paint_layers(painter);
  painter.restore();
  if (marked_) paint_mark(painter);
}

void ImageCanvas::resizeEvent(QResizeEvent*) {
  if (fitted_) fit();
}

void ImageCanvas::wheelEvent(QWheelEvent* event) {
  zoom_about(event->position(), scale_ * std::pow(2, event->angleDelta().y() / 240.0));
}

void ImageCanvas::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->pos();
  dragging_ = false;
}

void ImageCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() != Qt::NoButton) {
    const QPoint moved = event->pos() - pressed_at_;
    dragging_ |= moved.manhattanLength() >= QApplication::startDragDistance() / 2;
    if (dragging_) {
      origin_ += moved;
      pressed_at_ = event->pos();
      fitted_ = false;
      update();
    }
  }
  Q_EMIT hovered(cell_at(event->pos()));
}

void ImageCanvas::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<QPoint> cell = cell_at(event->pos());
  if (!dragging_ && cell && event->button() != Qt::MiddleButton) Q_EMIT picked(*cell);
}

void ImageCanvas::leaveEvent(QEvent*) {
  Q_EMIT hovered(std::nullopt);
}

void ImageCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Plus || key == Qt::Key_Equal) return set_zoom(zoom() * 2);
  if (key == Qt::Key_Minus) return set_zoom(zoom() / 2);
  if (key == Qt::Key_1) return set_zoom(1);
  if (key == Qt::Key_0) return fit();
  const QPoint way(int{key == Qt::Key_Right} - int{key == Qt::Key_Left},
                   int{key == Qt::Key_Down} - int{key == Qt::Key_Up});
  if (way.isNull() || !marked_) return QWidget::keyPressEvent(event);
  const QPoint next = marked_->topLeft() + way;
  if (QRect({}, size_).contains(next)) Q_EMIT picked(next);
}

}  // namespace shaderprobe::ui
