#pragma once

#include "instrument/passes/options.h"
#include "instrument/profile/table.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

struct ProfileModule {
  spirv::Words words;
  ProfileTable table;
  /// The number of 64-bit sums in each shard.
  uint32_t sums = 0;
  /// Whether the header's sample_phase and sample_limit choose the invocations that are timed.
  bool can_sample = false;
};

/// Counts how often each block runs, and each branch is taken or splits a subgroup.
ProfileModule instrument_counts(const spirv::Module& module, const SourceMap& source,
                                const ProbeOptions& probe);

/// Times each region. The table is the one that instrument_counts gives for the same arguments.
ProfileModule instrument_times(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe, const ClockOptions& clock);

/// Both, for where there is only one run. The times then include the counting. Each shard holds the
/// timers, and then the table's counters.
ProfileModule instrument_counts_and_times(const spirv::Module& module, const SourceMap& source,
                                          const ProbeOptions& probe, const ClockOptions& clock);

/// Times each invocation as a whole, into timer 0. That hardly changes the shader.
ProfileModule instrument_whole_time(const spirv::Module& module, const SourceMap& source,
                                    const ProbeOptions& probe, const ClockOptions& clock);

}  // namespace shaderprobe
