#include "qt_extension/models/swatch.h"

#include <QRegularExpression>
#include <cmath>

namespace shaderprobe::ui {

Cell colour_cell(const QString& value) {
  static const QRegularExpression channels(R"(^\{(\d[^,]*), (\d[^,]*), (\d[^,}]*)(, \d[^,]*)?\}$)");
  Cell cell{value};
  const QRegularExpressionMatch match = channels.match(value);
  if (!match.hasMatch()) return cell;
  const auto level = [&](int channel) {
    const double linear = std::min(match.captured(channel).toDouble(), 1.0);
    return static_cast<int>(std::lround(255 * std::pow(linear, 1 / 2.2)));
  };
  cell.swatch = QColor(level(1), level(2), level(3));
  return cell;
}

Cell source_cell(const QString& name, const QString& value) {
  static const QRegularExpression words("dir|normal|pos|size|height|depth",
                                        QRegularExpression::CaseInsensitiveOption);
  return name.contains(words) ? value_cell(name, value) : colour_cell(value);
}

Cell value_cell(const QString& name, const QString& value) {
  static const QRegularExpression words(
      "colou?r|albedo|tint|diffuse|emissi|radiance|ambient|modulate|rgb|SV_Target",
      QRegularExpression::CaseInsensitiveOption);
  return name.contains(words) ? colour_cell(value) : Cell{value};
}

}  // namespace shaderprobe::ui
