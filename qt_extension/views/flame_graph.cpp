#include "qt_extension/views/flame_graph.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "qt_extension/models/frame_rows.h"
#include "qt_extension/models/text.h"
#include "qt_extension/views/theme.h"
#include "replay/report/profile_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

/// Functions are warm, each in its own shade; loops and branches are grey.
QColor color_of(const ProfileNode& node) {
  if (!node.is_function()) return is_dark() ? QColor(0x8E, 0x99, 0xA8) : QColor(0xC9, 0xD3, 0xDF);
  const auto hue = static_cast<int>(std::hash<std::string>()(node.name) % 40);
  return QColor::fromHsv(10 + hue, 140, is_dark() ? 220 : 252);
}

}  // namespace

FlameGraph::FlameGraph() {
  setObjectName("flames");
}

void FlameGraph::set_profile(std::shared_ptr<const ProfileResult> result,
                             const ShaderProfile* shader) {
  result_ = std::move(result);
  shader_ = shader;
  focus_ = 0;
  marked_ = {};
  lay_out();
}

void FlameGraph::set_marked(Location location) {
  marked_ = location;
  update();
}

void FlameGraph::lay_out() {
  boxes_.assign(shader_ == nullptr ? 0 : shader_->tree.size(), {});
  const double row = fontMetrics().height() + 4;
  std::vector<bool> leads_to_focus(boxes_.size());
  for (uint32_t node = focus_; node < boxes_.size(); node = shader_->tree[node].parent)
    leads_to_focus[node] = true;
  std::vector<double> next_left(boxes_.size());
  double bottom = 0;
  for (uint32_t index = 0; index < boxes_.size(); ++index) {
    const ProfileNode& node = shader_->tree[index];
    const QRectF above = node.parent == kNone ? QRectF() : boxes_[node.parent];
    if (leads_to_focus[index]) {
      boxes_[index] = {0, above.bottom(), static_cast<double>(width()), row};
    } else if (!above.isEmpty() && (node.parent == focus_ || !leads_to_focus[node.parent])) {
      const double whole = weight_of(*result_, shader_->tree[node.parent].total);
      const double part = whole > 0 ? above.width() * weight_of(*result_, node.total) / whole : 0;
      double& left = next_left[node.parent];
      boxes_[index] = {left, above.bottom(), std::max(std::min(part, above.right() - left), 0.0),
                       row};
      left = boxes_[index].right();
    }
    next_left[index] = boxes_[index].left();
    if (boxes_[index].width() >= 1) bottom = std::max(bottom, boxes_[index].bottom());
  }
  setMinimumHeight(static_cast<int>(bottom));
  update();
}

std::optional<uint32_t> FlameGraph::node_at(QPoint position) const {
  const auto found =
      std::ranges::find_if(boxes_, [&](const QRectF& box) { return box.contains(position); });
  return found == boxes_.end() ? std::nullopt : std::optional<uint32_t>(found - boxes_.begin());
}

void FlameGraph::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  for (size_t index = 0; index < boxes_.size(); ++index) {
    const QRectF box = boxes_[index].adjusted(0, 0, -1, -1);
    if (box.width() <= 0) continue;
    const ProfileNode& node = shader_->tree[index];
    painter.fillRect(box, color_of(node));
    if (marked_.known() && node.location == marked_) {
      painter.setPen(QPen(palette().highlight(), 2));
      painter.drawRect(box.adjusted(1, 1, -1, -1));
    }
    const QRect room = box.toRect().adjusted(4, 0, -2, 0);
    if (room.width() < 2 * fontMetrics().height()) continue;
    painter.setPen(Qt::black);
    painter.drawText(room, Qt::AlignVCenter,
                     fontMetrics().elidedText(text_of(node.name), Qt::ElideRight, room.width()));
  }
}

void FlameGraph::resizeEvent(QResizeEvent*) {
  lay_out();
}

void FlameGraph::mousePressEvent(QMouseEvent* event) {
  if (const auto node = node_at(event->pos())) Q_EMIT chosen(shader_->tree[*node].location);
}

void FlameGraph::mouseDoubleClickEvent(QMouseEvent* event) {
  focus_ = node_at(event->pos()).value_or(0);
  lay_out();
}

bool FlameGraph::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QStringList lines;
  if (const auto index = node_at(help->pos())) {
    const ProfileNode& node = shader_->tree[*index];
    const std::string share =
        percent(weight_of(*result_, node.total), weight_of(*result_, shader_->tree[0].total));
    lines << text_of(node.name + ": " + share + ", " + grouped(node.calls) + " calls")
          << "Total: " + cost_text(*result_, node, node.total)
          << "Self: " + cost_text(*result_, node, node.self);
  }
  QToolTip::showText(help->globalPos(), tooltip(lines.join('\n')), this);
  return true;
}

}  // namespace shaderprobe::ui
