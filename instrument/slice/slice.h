#pragma once

#include "instrument/slice/data_flow.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// All that a value depends on in one invocation.
struct Slice {
  struct Read {
    /// Index into DataFlow::accesses. Of equal reads, the first.
    uint32_t access;
    /// From 0 to 1: how much of the value comes through it. Both factors of a product count in
    /// full, so weights do not add up to 1.
    double weight = 0;
    /// From 0 to 1: how far its channels go to their own channels of the value, as a colour's do.
    double hue = 0;
    bool has_nan = false;

    /// What gives a colour its hue comes before what only scales it.
    double rank() const { return (has_nan ? 2 : 0) + hue + weight / 4; }
  };
  struct Statement {
    Location location;
    double weight = 0;
  };

  /// The highest rank first.
  std::vector<Read> reads;
  /// Each line once, in the order in which they first ran.
  std::vector<Statement> statements;
  /// If a NaN flows into the value: the first instruction that has it.
  std::optional<uint32_t> nan_origin;
  /// The operands that it was computed from there. Empty if it was read.
  std::vector<double> nan_operands;
};

/// Of a colour, only the first three nodes should be given.
Slice slice_of(const DataFlow& flow, const SourceMap& source, const FlowNodes& value);

}  // namespace shaderprobe
