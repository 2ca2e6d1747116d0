#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

enum class Metric : uint8_t { Time, Instructions, Invocations };
inline constexpr std::array<std::string_view, 3> kMetricNames = {"time", "instructions",
                                                                 "invocations"};

struct HeatmapOptions {
  Metric metric = Metric::Time;
  ClockOptions clock;
  /// Only this function counts, with what it calls. Its invocations are its calls.
  std::string function;
  /// Whether the header's tile size is obeyed, at the price of two divisions.
  bool tiled = false;

  auto operator<=>(const HeatmapOptions&) const = default;
};

struct HeatmapModule {
  spirv::Words words;
  /// False if the options name a function that the shader does not have.
  bool has_function = true;
};

/// Each invocation adds its cost to the cell of its key's x and y. Unless the metric is time,
/// which cannot afford it, it also adds to the header's `invocations` and `total`.
HeatmapModule instrument_heatmap(const spirv::Module& module, const SourceMap& source,
                                 const ProbeOptions& probe, const HeatmapOptions& options);

}  // namespace shaderprobe
