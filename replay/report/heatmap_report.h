#pragma once

#include "instrument/values/value_json.h"
#include "replay/analysis/heatmap.h"
#include "replay/report/grid_picture.h"

namespace shaderprobe {

/// Of the cells where something ran.
struct HeatmapStatistics {
  uint64_t covered = 0;
  uint64_t sum = 0;
  uint64_t min = 0, median = 0, max = 0;
  std::array<uint32_t, 2> hottest{};
  /// The range of the colour map: from the 1st to the 99th percentile, so that a few cells that
  /// were interrupted do not darken all the rest.
  uint64_t low = 0, high = 0;
};

HeatmapStatistics statistics_of(const Heatmap& map);

struct HeatmapStyle {
  /// In place of the statistics' range.
  std::optional<std::array<double, 2>> range;
  /// A picture to lie beneath the cells.
  const Image* backdrop = nullptr;
  double opacity = 0.65;
  /// For cells that count something other than what the metric says.
  std::string title;
  /// Not if the cells have been resampled.
  bool locates_maximum = true;
};

/// The cells, enlarged if they are few, above a legend.
Canvas draw_heatmap(const Heatmap& map, const HeatmapStyle& style = {});

/// Throws InputError unless `path` ends in .png, .exr or .npy.
void check_heatmap_path(const std::filesystem::path& path);
void save_heatmap(const std::filesystem::path& path, const Heatmap& map,
                  const HeatmapStyle& style = {});

void write_heatmap_text(std::ostream& out, const Heatmap& map);
Json heatmap_to_json(const Heatmap& map);

/// As in `ticks per pixel`.
std::string unit_of(const Heatmap& map);

}  // namespace shaderprobe
