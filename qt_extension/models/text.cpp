#include "qt_extension/models/text.h"

#include "replay/text/text.h"

namespace shaderprobe::ui {

QString text_of(std::string_view text) {
  return QString::fromStdString(printable(text));
}

QString sentence(std::string_view message) {
  QString text = text_of(message);
  if (text.isEmpty()) return text;
  // A path or a name in the shader keeps its case.
  const QString first = text.section(' ', 0, 0);
  if (std::all_of(first.begin(), first.end(), [](QChar letter) { return letter.isLetter(); }))
    text[0] = text.at(0).toUpper();
  return text.endsWith('.') ? text : text + '.';
}

QString tooltip(const QString& text) {
  constexpr int kLongest = 2000;
  if (text.isEmpty()) return text;
  const QString shown = text.size() > kLongest ? text.left(kLongest) + "…" : text;
  const char* spacing = shown.size() > 100 && !shown.contains('\n') ? "pre-wrap" : "pre";
  return QString("<p style='white-space:%1'>").arg(spacing) + shown.toHtmlEscaped() + "</p>";
}

}  // namespace shaderprobe::ui
