#pragma once

#include "instrument/passes/block_filter.h"
#include "instrument/passes/options.h"
#include "instrument/passes/trace_records.h"
#include "instrument/source/source_map.h"
#include "instrument/trace/sites.h"

namespace shaderprobe {

struct TraceOptions {
  Detail detail = Detail::Everything;
  /// Discards the fragments outside the box, so that an occlusion query counts only those inside.
  bool isolate = false;
  /// If given, only the blocks behind these arms are probed, and the others that ran are reported.
  std::optional<ArmBits> arms;
  /// Constants, and words that the block has recorded already, are left out of records, and
  /// records may be aligned: see SiteTable::alignment.
  bool packs = true;

  auto operator<=>(const TraceOptions&) const = default;
};

struct TraceModule {
  spirv::Words words;
  SiteTable table;
  /// For TracePart::arm_words.
  uint32_t arm_words = 0;
};

TraceModule instrument_trace(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const TraceOptions& options = {});

}  // namespace shaderprobe
