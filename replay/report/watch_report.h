#pragma once

#include "instrument/values/value_json.h"
#include "replay/analysis/watch.h"
#include "replay/report/canvas.h"

namespace shaderprobe {

/// Of the cells in which one component has a value. The rest is of the finite ones.
struct ComponentStatistics {
  static constexpr size_t kBins = 16;

  uint64_t finite = 0, nans = 0, infinities = 0;
  double min = 0, max = 0, mean = 0;
  size_t min_cell = 0, max_cell = 0;
  /// Bins of one width, from min to max.
  std::array<uint64_t, kBins> histogram{};
};

struct WatchStatistics {
  uint64_t covered = 0;
  std::vector<ComponentStatistics> components;
  /// Of the components that the picture shows.
  std::array<double, 2> range = {0, 1};
};

WatchStatistics statistics_of(const Watch& watch);

/// A scalar in the colours of a heatmap, or else the first three components as red, green and blue.
/// Magenta for a NaN and cyan for an infinity. Nothing for a cell without a value.
std::optional<Color> watch_color(const Watch& watch, size_t cell, std::array<double, 2> range);
/// As in `{1, 0.5}`.
std::string value_text(const Watch& watch, size_t cell);
/// As in `vec2 uv after a.frag:12`.
std::string title_of(const Watch& watch);

/// To a .json, or as save_grid does.
void save_watch(const std::filesystem::path& path, const Watch& watch,
                std::optional<std::array<double, 2>> range = {});
void write_watch_text(std::ostream& out, const Watch& watch);
/// The statistics, and `with_cells` the values too.
Json watch_to_json(const Watch& watch, bool with_cells = false);
/// It needs the cells. Throws InputError, or nlohmann's exceptions.
Watch watch_from_json(const Json& json);

}  // namespace shaderprobe
