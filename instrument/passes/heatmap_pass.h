#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

enum class Metric : uint8_t { Time, Instructions, Invocations, Lanes, Helpers };
inline constexpr std::array<std::string_view, 5> kMetricNames = {"time", "instructions",
                                                                 "invocations", "lanes", "helpers"};

/// Whether a cell is a share of lanes, and no sum. Until percent_in() it is two sums.
inline bool is_share(Metric metric) {
  return metric >= Metric::Lanes;
}
/// At least 1 unless the share is 0.
uint64_t percent_in(uint64_t cell, Metric metric);

struct HeatmapOptions {
  Metric metric = Metric::Time;
  ClockOptions clock;
  /// Only this function counts, with what it calls. Its invocations are its calls.
  std::string function;
  /// Whether the part's tile size is obeyed, at the price of two divisions.
  bool tiled = false;

  auto operator<=>(const HeatmapOptions&) const = default;
};

/// The data is a 64-bit sum for each cell.
struct HeatmapPart {
  // Written by the GPU, unless the metric is time, which cannot afford it, or a share.
  uint64_t invocations = 0;
  uint64_t total = 0;

  GridSize grid;
  uint32_t tile_width = 1;
  uint32_t tile_height = 1;

  uint64_t words() const { return 2 * grid.cells(); }
};

std::vector<uint64_t> decode_heat(const StageHeader& header, const Records& records);

struct HeatmapModule {
  spirv::Words words;
  /// False if the options name a function that the shader does not have.
  bool has_function = true;
};

/// Each invocation adds its cost to the cell of its key's x and y.
HeatmapModule instrument_heatmap(const spirv::Module& module, const SourceMap& source,
                                 const ProbeOptions& probe, const HeatmapOptions& options);

}  // namespace shaderprobe
