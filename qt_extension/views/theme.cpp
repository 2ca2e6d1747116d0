#include "qt_extension/views/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QStyle>
#include <array>

namespace shaderprobe::ui {
namespace {

QPalette palette_of(const QColor& window, const QColor& base, const QColor& text,
                    const QColor& button) {
  QPalette palette(text, button, button.lighter(130), window.darker(140), window.darker(115), text,
                   text, base, window);
  palette.setColor(QPalette::Highlight, QColor(0x2F, 0x6F, 0xC4));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, QColor(0x8A, 0x8D, 0x93));
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
    palette.setColor(QPalette::Disabled, role, QColor(0x8A, 0x8D, 0x93));
  return palette;
}

class StepIcon : public QIconEngine {
 public:
  StepIcon(Glyph glyph, bool backwards) : glyph_(glyph), backwards_(backwards) {}

  QIconEngine* clone() const override { return new StepIcon(glyph_, backwards_); }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint(&painter, pixmap.rect(), mode, state);
    return pixmap;
  }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State) override {
    const QColor color = QApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::WindowText);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(QRectF(area).center());
    painter->scale(area.width() / (backwards_ ? -16.0 : 16.0), area.height() / 16.0);
    painter->setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter->drawPath(arrow());
    painter->setBrush(color);
    if (glyph_ == Glyph::Run) painter->drawPath(arrow());
    if (glyph_ != Glyph::Run) painter->drawEllipse(QPointF(dot_x(), 5), 1.3, 1.3);
    painter->restore();
  }

 private:
  double dot_x() const { return glyph_ == Glyph::Over ? 0 : glyph_ == Glyph::Into ? 3 : -3; }

  QPainterPath arrow() const {
    QPainterPath path;
    const auto line = [&](std::initializer_list<QPointF> points) {
      path.addPolygon(QPolygonF(QVector<QPointF>(points)));
    };
    const auto curve = [&](QPointF from, QPointF pull, QPointF to) {
      path.moveTo(from);
      path.quadTo(pull, to);
    };
    if (glyph_ == Glyph::Run) {
      line({{-3.5, -5}, {5, 0}, {-3.5, 5}, {-3.5, -5}});
    } else if (glyph_ == Glyph::Over) {
      curve({-6, 1}, {0, -11}, {6, 1});
      line({{2.3, 0}, {6, 1.3}, {7, -2.6}});
    } else if (glyph_ == Glyph::Into) {
      curve({-5, -6}, {3, -7}, {3, 1});
      line({{0, -1.6}, {3, 1.3}, {6, -1.6}});
    } else {
      curve({-3, 1}, {-3, -4}, {5, -4});
      line({{2.4, -7}, {5.3, -4}, {2.4, -1}});
    }
    return path;
  }

  Glyph glyph_;
  bool backwards_;
};

}  // namespace

void apply_theme(Theme theme) {
  static const QPalette system_palette = QApplication::palette();
  static const QString system_style = QApplication::style()->objectName();
  // Other styles do not follow a palette in all places.
  QApplication::setStyle(theme == Theme::System ? system_style : "Fusion");
  QApplication::setPalette(theme == Theme::System ? system_palette
                           : theme == Theme::Dark
                               ? palette_of(0x383A3F, 0x1E1F22, 0xDFE1E5, 0x404348)
                               : palette_of(0xF2F3F5, 0xFFFFFF, 0x1F2328, 0xF2F3F5));
}

bool is_dark() {
  return QApplication::palette().color(QPalette::Base).lightness() < 128;
}

QColor ink(Ink which) {
  constexpr std::array<std::array<QRgb, 2>, 9> kLightAndDark = {{{0x7A808A, 0x8A8F98},
                                                                 {0x0B6285, 0x6CC7E8},
                                                                 {0xC2410C, 0xFFA657},
                                                                 {0xE8590C, 0xF0883E},
                                                                 {0x1A8F3C, 0x56D364},
                                                                 {0xD1242F, 0xF85149},
                                                                 {0xD4A000, 0xE3B341},
                                                                 {0xD1242F, 0xF85149},
                                                                 {0x2F6FC4, 0x58A6FF}}};
  return kLightAndDark[static_cast<size_t>(which)][is_dark() ? 1 : 0];
}

QColor wash(Ink which) {
  QColor color = ink(which);
  color.setAlpha(which == Ink::Cost ? 105 : 48);
  return color;
}

QFont code_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  if (!QFontInfo(font).fixedPitch()) font = QFont("monospace");
  if (!QFontInfo(font).fixedPitch()) font = QFont("DejaVu Sans Mono");
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QIcon step_icon(Glyph glyph, bool backwards) {
  return QIcon(new StepIcon(glyph, backwards));
}

}  // namespace shaderprobe::ui
