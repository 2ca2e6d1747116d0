#pragma once

#include "instrument/profile/table.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// One function cut into regions: its inlined calls where debug info has them, and otherwise its
/// loops and larger branches. Region 0 is the function itself.
struct FunctionRegions {
  std::vector<Region> regions;
  /// By position, counted from the function's first instruction.
  std::vector<uint32_t> region_at;
  /// By block: the region that it is the merge block of, or none.
  std::vector<uint32_t> merges;
  /// By region: the header block of a loop or branch.
  std::vector<uint32_t> headers;
};

FunctionRegions find_regions(const spirv::Module& module, const SourceMap& source,
                             const spirv::Function& function);

}  // namespace shaderprobe
