#include "qt_extension/models/overlay.h"

#include "qt_extension/models/text.h"
#include "replay/report/text.h"

namespace shaderprobe::ui {
namespace {

using Range = std::array<double, 2>;

QRgb rgb(Color color) {
  return qRgb(color[0], color[1], color[2]);
}

Overlay of_heatmap(const HeatInfo& heat) {
  const Heatmap& map = heat.map;
  const QString unit = text_of(unit_of(map));
  std::array<QRgb, 256> colors{};
  for (size_t i = 0; i < colors.size(); ++i)
    colors[i] = rgb(heat_color(static_cast<double>(i) / 255));
  return {
      &map.about,
      map.stage,
      map.width,
      map.height,
      unit,
      Range{static_cast<double>(heat.statistics.low), static_cast<double>(heat.statistics.high)},
      true,
      {},
      [&map, colors](size_t cell, Range range) {
        const double position =
            (static_cast<double>(map.cells[cell]) - range[0]) / std::max(range[1] - range[0], 1e-9);
        return map.cells[cell] == 0
                   ? 0
                   : colors[static_cast<size_t>(255 * std::clamp(position, 0.0, 1.0))];
      },
      [&map, unit](size_t cell) {
        return map.cells[cell] == 0
                   ? "never ran"
                   : text_of(grouped(map.cells[cell]) + " ") + unit.section(" per ", 0, 0);
      }};
}

Overlay of_watch(const WatchInfo& info) {
  const Watch& watch = info.watch;
  const auto& bins = info.statistics.components[0].histogram;
  const bool is_scalar = watch.components.size() == 1;
  return {
      &watch.about,
      watch.stage,
      watch.width,
      watch.height,
      text_of(title_of(watch)),
      info.statistics.range,
      is_scalar,
      {bins.begin(), is_scalar ? bins.end() : bins.begin()},
      [&watch](size_t cell, Range range) {
        const std::optional<Color> color = watch_color(watch, cell, range);
        return color ? rgb(*color) : 0;
      },
      [&watch](size_t cell) { return text_of(watch.variable + " = " + value_text(watch, cell)); }};
}

Overlay of_mask(const Heatmap& mask) {
  return {&mask.about,
          mask.stage,
          mask.width,
          mask.height,
          "where the finding is",
          std::nullopt,
          true,
          {},
          [&mask](size_t cell, Range) { return mask.cells[cell] == 0 ? 0 : qRgb(255, 0, 255); },
          [&mask](size_t cell) {
            return QString(mask.cells[cell] == 0 ? "no finding" : "has the finding");
          }};
}

}  // namespace

std::optional<Overlay> overlay_of(const Results& results) {
  if (results.watch) return of_watch(*results.watch);
  if (results.mask) return of_mask(*results.mask);
  if (results.heat) return of_heatmap(*results.heat);
  return std::nullopt;
}

}  // namespace shaderprobe::ui
