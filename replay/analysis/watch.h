#pragma once

#include "replay/target/selection.h"

namespace shaderprobe {

struct WatchRequest {
  uint32_t event = 0;
  /// It may name one stage. By default it takes the first layer, and the first z of threads.
  Selection selection;
  std::string variable;
  std::optional<LineName> line;
  bool may_recompute = true;
  /// The x and y of the first cell's key. No invocation may come before it.
  std::array<uint32_t, 2> origin{};
};

/// A variable's value in each cell of an event. Cells lie as those of a heatmap do.
struct Watch {
  Provenance info;
  Stage stage = Stage::Fragment;
  std::string variable, type;
  std::optional<LineName> line;
  uint32_t width = 0;
  uint32_t height = 0;
  /// The value's scalars in order, such as `.x` or `[1].y`. One empty name for a scalar.
  std::vector<std::string> components;
  /// Row by row, and by component within a cell. NaN where there is no value.
  std::vector<double> values;
  /// For each cell, a bit for each component that has a value.
  std::vector<uint32_t> masks;
  /// Whether any invocation met the selection.
  bool matched = true;

  std::optional<double> at(size_t cell, size_t component) const {
    if ((masks[cell] >> component & 1) == 0) return std::nullopt;
    return values[cell * components.size() + component];
  }
};

Watch run(Target& target, const WatchRequest& request);

}  // namespace shaderprobe
