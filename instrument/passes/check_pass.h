#pragma once

#include "instrument/check/table.h"
#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

struct CheckModule {
  spirv::Words words;
  FaultTable table;
};

/// Except when it locates, each invocation with a fault adds 1 to the
/// header's `invocations`, and to its cell of the grid at `match_list`, if there is one. If the
/// header's `tag` is not 0, only faults of the site with the offset `tag` - 1 count for those two.
CheckModule instrument_check(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const CheckOptions& options = {});

}  // namespace shaderprobe
