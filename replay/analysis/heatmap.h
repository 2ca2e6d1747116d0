#pragma once

#include "instrument/passes/heatmap_pass.h"
#include "replay/analysis/timing.h"
#include "replay/target/selection.h"

namespace shaderprobe {

struct HeatmapRequest {
  /// The draws and dispatches with ids in this range. One id alone must be such an event.
  uint32_t first = 0;
  uint32_t last = ~0U;
  Metric metric = Metric::Time;
  /// It may name one stage.
  Selection selection;
  /// Only the cost of this function, with what it calls.
  std::string function;
  /// The name or number of one of Heatmap::targets. By default the last one drawn to.
  std::string target;
  /// The pixels or threads that one cell adds up.
  std::array<uint32_t, 2> tile = {1, 1};
  bool by_workgroup = false;
  /// By default the subgroup clock, unless it is missing or too narrow for a whole invocation.
  std::optional<Clock> clock;
  uint32_t repeats = kDefaultRepeats;
};

struct HeatmapTarget {
  std::string name;
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint32_t> events;
};

struct HeatmapEvent {
  uint32_t id = 0;
  /// Not known for shares, nor for the metric time, whose probes do nothing that they need not.
  std::optional<uint64_t> invocations, total;
};

/// Fragments lie by pixel, threads by x and y, vertices by index and instance, and the other
/// stages by primitive. Samples, layers and the z of threads add up.
struct Heatmap {
  Provenance info;
  /// Instructions, if time was asked for and the device has no clock.
  Metric metric = Metric::Time;
  Stage stage = Stage::Fragment;
  std::string function;
  uint32_t width = 0;
  uint32_t height = 0;
  std::array<uint32_t, 2> tile = {1, 1};
  /// Row by row; 0 where nothing ran. Of times, each cell's median over the repeats.
  /// Shares are in percent.
  std::vector<uint64_t> cells;

  /// All that the range draws to, in the order of their first use, and which one this is.
  std::vector<HeatmapTarget> targets;
  std::optional<uint32_t> target;
  /// In order. Counts are taken for the events of all targets, times only for this one's.
  std::vector<HeatmapEvent> events;
  std::optional<Timing> timing;

  uint64_t at(uint32_t x, uint32_t y) const { return cells[size_t{y} * width + x]; }
};

Heatmap run(Target& target, const HeatmapRequest& request);

}  // namespace shaderprobe
