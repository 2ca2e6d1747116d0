#include "qt_extension/views/source_view.h"

#include <QCoreApplication>
#include <QPainter>
#include <QTextBlock>
#include <QToolTip>

#include "qt_extension/models/text.h"
#include "qt_extension/views/layout.h"
#include "qt_extension/views/theme.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

/// The left edge of the values, which can be dragged.
constexpr int kGrip = 6;

}  // namespace

SourceView::SourceView() : notes_(named<QWidget>("notes", this)) {
  setObjectName("source");
  setReadOnly(true);
  setLineWrapMode(WidgetWidth);
  setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  notes_->setMouseTracking(true);
  notes_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, notes_, [this] { notes_->update(); });
  connect(this, &QPlainTextEdit::cursorPositionChanged, this, &SourceView::highlight);
}

void SourceView::set_current(uint32_t line, bool innermost) {
  current_ = line;
  innermost_ = innermost;
  highlight();
  update();
}

void SourceView::highlight() {
  QList<QTextEdit::ExtraSelection> marks;
  const auto mark = [&](uint32_t line, const QColor& color) {
    const QTextBlock block = document()->findBlockByNumber(static_cast<int>(line) - 1);
    if (!block.isValid() || document()->isEmpty()) return;
    QTextEdit::ExtraSelection selection{QTextCursor(block)};
    selection.format.setBackground(color);
    selection.format.setProperty(QTextFormat::FullWidthSelection, true);
    marks << selection;
  };
  if (cursor_line() != current_) mark(cursor_line(), wash(Ink::Faint));
  mark(current_, wash(innermost_ ? Ink::Current : Ink::Note));
  setExtraSelections(marks);
}

void SourceView::set_breakpoints(std::set<uint32_t> lines) {
  breakpoints_ = std::move(lines);
  gutter()->update();
}

void SourceView::set_hits(std::map<uint32_t, uint64_t> hits) {
  hits_ = std::move(hits);
  max_hits_ = 1;
  for (const auto& [line, count] : hits_) max_hits_ = std::max(max_hits_, count);
  place_margins();
  gutter()->update();
}

void SourceView::set_notes_shown(bool shown) {
  notes_shown_ = shown;
  place_margins();
}

void SourceView::set_dimmed(std::set<uint32_t> lines) {
  dimmed_ = std::move(lines);
  viewport()->update();
}

void SourceView::paintEvent(QPaintEvent* event) {
  CodeEdit::paintEvent(event);
  QPainter painter(viewport());
  QColor veil = palette().color(QPalette::Base);
  veil.setAlpha(170);
  for_each_visible_line([&](uint32_t line, const QRect& area) {
    if (dimmed_.contains(line)) painter.fillRect(0, area.top(), width(), area.height(), veil);
  });
}

bool SourceView::is_narrow() const {
  return width() < 110 * fontMetrics().horizontalAdvance('0');
}

int SourceView::hits_width() const {
  return hits_.empty() || (notes_shown_ && is_narrow())
             ? 0
             : fontMetrics().horizontalAdvance("0.00M") + 6;
}

int SourceView::gutter_width() const {
  return hits_width() + fontMetrics().height() - 2 + CodeEdit::gutter_width() - 4;
}

int SourceView::right_margin() const {
  return notes_shown_ ? static_cast<int>(width() * notes_share_.value_or(is_narrow() ? 0.33 : 0.4))
                      : 0;
}

void SourceView::place_margins() {
  CodeEdit::place_margins();
  notes_->setGeometry(viewport()->geometry().right() + 1, 0, right_margin(), viewport()->height());
}

void SourceView::paint_gutter(QPainter& painter, uint32_t line, const QRect& area) const {
  CodeEdit::paint_gutter(painter, line, area);
  if (const auto found = hits_.find(line); found != hits_.end() && hits_width() > 0) {
    const auto count = static_cast<double>(found->second);
    const QRectF box(0, area.top() + 1, hits_width() - 2, area.height() - 2);
    painter.fillRect(
        QRectF(box.topLeft(),
               QSizeF(box.width() * count / static_cast<double>(max_hits_), box.height())),
        wash(Ink::Cost));
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, text_of(short_number(count)));
  }
  const double radius = area.height() * 0.3;
  const QPointF middle(hits_width() + area.height() / 2.0, area.top() + area.height() / 2.0);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink(Ink::Breakpoint));
  if (breakpoints_.contains(line)) painter.drawEllipse(middle, radius, radius);
  if (line != current_) return;
  painter.setBrush(ink(innermost_ ? Ink::Current : Ink::Note));
  painter.drawPolygon(QPolygonF({middle + QPointF(-0.6, -0.9) * radius, middle + QPointF(radius, 0),
                                 middle + QPointF(-0.6, 0.9) * radius}));
}

void SourceView::paint_notes() {
  QPainter painter(notes_);
  painter.fillRect(notes_->rect(), palette().window());
  painter.fillRect(0, 0, 1, notes_->height(), palette().mid());
  for_each_visible_line([&](uint32_t line, const QRect& area) {
    QRect box(1, area.top(), notes_->width() - 1, area.height());
    if (line == current_) painter.fillRect(box, wash(innermost_ ? Ink::Current : Ink::Note));
    const LineNote shown = note(line);
    box.adjust(kGrip, 0, -4, 0);
    painter.setPen(ink(Ink::Faint));
    painter.drawText(box, Qt::AlignRight | Qt::AlignTop, shown.runs);
    if (!shown.runs.isEmpty())
      box.adjust(0, 0, -fontMetrics().horizontalAdvance(shown.runs + ' '), 0);
    painter.setPen(ink(shown.faint || dimmed_.contains(line) ? Ink::Faint : Ink::Value));
    // A wrapped line has room for as many rows of values. No number is split between two.
    const int row = box.height() / std::max(qRound(1.0 * box.height() / fontMetrics().height()), 1);
    QString rest = shown.values;
    for (; row > 0 && box.height() >= 2 * row; box.setTop(box.top() + row)) {
      const auto letters = box.width() / fontMetrics().horizontalAdvance('0');
      const auto space = rest.size() > letters ? rest.lastIndexOf(' ', letters) : -1;
      if (space <= 0) break;
      painter.drawText(box, Qt::AlignTop, rest.left(space));
      rest = rest.mid(space).trimmed();
    }
    painter.drawText(box, Qt::AlignTop,
                     fontMetrics().elidedText(rest, Qt::ElideRight, box.width()));
  });
}

bool SourceView::handle_notes(QEvent* event) {
  const auto* mouse = static_cast<QMouseEvent*>(event);
  switch (event->type()) {
    case QEvent::Paint:
      paint_notes();
      return true;
    case QEvent::MouseButtonPress:
      resizing_ = mouse->pos().x() < kGrip;
      if (!resizing_) Q_EMIT note_clicked(line_at(mouse->pos().y()));
      return true;
    case QEvent::MouseButtonRelease:
      resizing_ = false;
      return true;
    case QEvent::MouseMove:
      notes_->setCursor(resizing_ || mouse->pos().x() < kGrip ? Qt::SplitHCursor : Qt::ArrowCursor);
      if (!resizing_) return true;
      notes_share_ =
          std::clamp(static_cast<double>(notes_->width() - mouse->pos().x()) / width(), 0.1, 0.8);
      place_margins();
      return true;
    case QEvent::ToolTip: {
      const auto* help = static_cast<QHelpEvent*>(event);
      QToolTip::showText(help->globalPos(), tooltip(explain(line_at(help->pos().y()), {})), notes_);
      return true;
    }
    default:
      return false;
  }
}

bool SourceView::handle_gutter(QEvent* event) {
  if (event->type() == QEvent::MouseButtonPress) {
    Q_EMIT breakpoint_clicked(line_at(static_cast<QMouseEvent*>(event)->pos().y()));
    return true;
  }
  if (event->type() != QEvent::ToolTip) return false;
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto found = hits_.find(line_at(help->pos().y()));
  const QString hits =
      found == hits_.end() ? "" : text_of("Ran " + grouped(found->second) + " times. ");
  QToolTip::showText(help->globalPos(), hits + "Click for a breakpoint.", gutter());
  return true;
}

bool SourceView::eventFilter(QObject* watched, QEvent* event) {
  if ((watched == notes_ || watched == gutter()) && event->type() == QEvent::Wheel)
    return QCoreApplication::sendEvent(viewport(), event);
  if (watched == notes_ && handle_notes(event)) return true;
  if (watched == gutter() && handle_gutter(event)) return true;
  return CodeEdit::eventFilter(watched, event);
}

bool SourceView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeEdit::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QTextCursor word = cursorForPosition(help->pos());
  word.select(QTextCursor::WordUnderCursor);
  // A member is not the variable that has the same name.
  const bool is_member = document()->characterAt(word.selectionStart() - 1) == '.';
  QToolTip::showText(help->globalPos(),
                     tooltip(explain(word.blockNumber() + 1, is_member ? "" : word.selectedText())),
                     viewport());
  return true;
}

}  // namespace shaderprobe::ui
