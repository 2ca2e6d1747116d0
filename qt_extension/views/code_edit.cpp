#include "qt_extension/views/code_edit.h"

#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/SyntaxHighlighter>
#include <KSyntaxHighlighting/Theme>
#include <QPainter>
#include <QTextBlock>

#include "qt_extension/views/layout.h"
#include "qt_extension/views/theme.h"

namespace shaderprobe::ui {
namespace {

using KSyntaxHighlighting::Repository;

Repository& repository() {
  static auto& all = *new Repository;
  return all;
}

/// Qt starts a new block at several characters, which would shift every line after them.
QString one_line(const std::string& text) {
  QString line = QString::fromStdString(text);
  for (QChar& letter : line) {
    const int code = letter.unicode();
    if ((code < ' ' && code != '\t') || code == 0x2028 || code == 0x2029 || code == 0xFDD0 ||
        code == 0xFDD1)
      letter = QChar::ReplacementCharacter;
  }
  return line;
}

}  // namespace

CodeEdit::CodeEdit()
    : highlighter_(new KSyntaxHighlighting::SyntaxHighlighter(document())),
      gutter_(named<QWidget>("gutter", this)) {
  setFont(code_font());
  setLineWrapMode(NoWrap);
  setFrameShape(QFrame::NoFrame);
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  gutter_->installEventFilter(this);
  connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
  connect(this, &QPlainTextEdit::blockCountChanged, this, [this] { place_margins(); });
  apply_theme();
}

void CodeEdit::set_file(const SourceFile& file, SourceOrigin origin) {
  QStringList lines;
  for (const std::string& line : file.lines) lines << one_line(line);
  const bool is_hlsl = file.name.ends_with(".hlsl") || file.name.ends_with(".slang");
  clear();
  highlighter_->setDefinition(repository().definitionForName(origin == SourceOrigin::Disassembly
                                                                 ? "None"
                                                             : is_hlsl ? "Cg"
                                                                       : "GLSL"));
  setPlainText(lines.join('\n'));
}

void CodeEdit::go_to(uint32_t line) {
  const QTextBlock block = document()->findBlockByNumber(static_cast<int>(line) - 1);
  if (!block.isValid()) return;
  const int margin = 2 * fontMetrics().height();
  const bool in_sight = line >= line_at(margin) && line <= line_at(viewport()->height() - margin);
  setTextCursor(QTextCursor(block));
  if (!in_sight) centerCursor();
}

bool CodeEdit::find_next(const QString& text, bool backwards) {
  const auto flags = backwards ? QTextDocument::FindBackward : QTextDocument::FindFlags();
  QTextCursor found = document()->find(text, textCursor(), flags);
  if (found.isNull())
    found = document()->find(text, backwards ? document()->characterCount() - 1 : 0, flags);
  if (!found.isNull()) setTextCursor(found);
  return !found.isNull();
}

QRect CodeEdit::area_of(uint32_t line) const {
  const QTextBlock block = document()->findBlockByNumber(static_cast<int>(line) - 1);
  return blockBoundingGeometry(block).translated(contentOffset()).toRect();
}

uint32_t CodeEdit::line_at(int y) const {
  return cursorForPosition({0, y}).blockNumber() + 1;
}

void CodeEdit::for_each_visible_line(
    const std::function<void(uint32_t, const QRect&)>& visit) const {
  if (document()->isEmpty()) return;
  for (int line = firstVisibleBlock().blockNumber() + 1; line <= blockCount(); ++line) {
    const QRect area = area_of(line);
    if (area.top() > viewport()->height()) break;

    visit(line, area);
  }
}

int CodeEdit::gutter_width() const {
  return fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 12;
}

void CodeEdit::paint_gutter(QPainter& painter, uint32_t line, const QRect& area) const {
  painter.setPen(ink(Ink::Faint));
  painter.drawText(area.adjusted(0, 0, -6, 0), Qt::AlignRight | Qt::AlignVCenter,
                   QString::number(line));
}

void CodeEdit::place_margins() {
  setViewportMargins(gutter_width(), 0, right_margin(), 0);
  gutter_->setGeometry(0, 0, gutter_width(), viewport()->height());
}

void CodeEdit::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  place_margins();
}

void CodeEdit::apply_theme() {
  highlighter_->setTheme(
      repository().defaultTheme(is_dark() ? Repository::DarkTheme : Repository::LightTheme));
  highlighter_->rehighlight();
}

void CodeEdit::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) apply_theme();
}

bool CodeEdit::eventFilter(QObject* watched, QEvent* event) {
  if (watched != gutter_ || event->type() != QEvent::Paint)
    return QPlainTextEdit::eventFilter(watched, event);
  QPainter painter(gutter_);
  painter.fillRect(gutter_->rect(), palette().base());
  for_each_visible_line([&](uint32_t line, const QRect& area) {
    paint_gutter(
        painter, line,
        {0, area.top(), gutter_->width(), std::min(area.height(), fontMetrics().height() + 1)});
  });
  return true;
}

}  // namespace shaderprobe::ui
