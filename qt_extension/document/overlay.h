#pragma once

#include <QRgb>

#include "instrument/values/value_json.h"
#include "replay/analysis/check.h"
#include "replay/report/heatmap_report.h"

namespace shaderprobe::ui {

/// What lies over the picture, such as a heatmap. Its functions keep its result alive.
struct Overlay {
  using Range = std::array<double, 2>;

  Provenance info;
  Stage stage = Stage::Fragment;
  uint32_t width = 0, height = 0;
  /// As in `Variable`, for the list of heatmaps.
  std::string label;
  std::string title;
  /// The values at the ends of its colours, unless the user gives others. Nothing for a mask.
  std::optional<Range> range;
  /// Its colours are those of a heatmap, and not three channels.
  bool is_scalar = true;
  /// Its colours are its values, which the picture must not shine through.
  bool is_opaque = false;
  /// Of the first component, from its least to its greatest value.
  std::vector<uint64_t> histogram;
  std::optional<size_t> hottest;
  /// Transparent where there is nothing.
  std::function<QRgb(size_t cell, Range range)> color;
  std::function<std::string(size_t cell)> text;
  /// If given: writes the file that its command would, and gives its form in saved results.
  std::function<void(const std::filesystem::path&, Range)> save;
  std::function<Json()> to_json;
};

inline QRgb rgb(Color color) {
  return qRgb(color[0], color[1], color[2]);
}

struct HeatInfo {
  explicit HeatInfo(Heatmap cells) : map(std::move(cells)), statistics(statistics_of(map)) {}

  Heatmap map;
  HeatmapStatistics statistics;
};

Overlay overlay_of(const std::shared_ptr<const HeatInfo>& heat);

/// How to get an overlay that takes the heatmap's place.
struct OverlayRequest {
  std::string label;
  bool has_legend = true;
  /// It is asked for again after an edit of a shader.
  bool outlasts_edits = true;
  std::function<Overlay(Target&, uint32_t event, Stage)> run;
};

OverlayRequest finding_overlay(MaskRequest request);
OverlayRequest variable_overlay(const std::string& name, const std::optional<LineName>& line);

/// By the "kind" of their JSON: what reads overlays back from saved results.
std::map<std::string, std::function<Overlay(const Json&)>>& overlay_readers();

}  // namespace shaderprobe::ui
