#pragma once

#include "instrument/passes/options.h"
#include "instrument/passes/trace_records.h"
#include "instrument/source/source_map.h"
#include "instrument/trace/sites.h"

namespace shaderprobe {

struct TraceOptions {
  Detail detail = Detail::Everything;
  /// Discards the fragments outside the box, so that an occlusion query counts only those inside.
  bool isolate = false;

  auto operator<=>(const TraceOptions&) const = default;
};

struct TraceModule {
  spirv::Words words;
  SiteTable table;
};

TraceModule instrument_trace(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const TraceOptions& options = {});

}  // namespace shaderprobe
