#pragma once

#include "instrument/slice/data_flow.h"

namespace shaderprobe {

/// A read that gave two runs of one shader different values.
struct PartedRead {
  /// Into each run's DataFlow::accesses.
  std::array<uint32_t, 2> access{};
  /// The two read at different places, so what they read from may be the same.
  bool has_moved = false;
};

/// The reads that make `values` differ between two runs of one shader, in the order of the first.
/// A read whose difference is lost on the way, as in a product with 0, is not among them. A
/// texture or a constant that was read at another place leads on to what chose that place.
std::vector<PartedRead> find_parted_reads(const std::array<const DataFlow*, 2>& flows,
                                          const std::array<FlowNodes, 2>& values);

}  // namespace shaderprobe
