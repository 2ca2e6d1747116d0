#pragma once

#include "instrument/passes/options.h"
#include "instrument/profile/table.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

struct ProfilePart {
  /// The data is shard_mask + 1 copies of the module's sums, which spreads the atomics.
  uint32_t shard_mask = 63;
  uint32_t sample_phase = 0;    ///< A patch is timed if its hash plus this ...
  uint32_t sample_limit = ~0U;  ///< ... is at most this.
  uint32_t settle_ticks = 0;    ///< How long a timed invocation waits before it starts.
  uint32_t experiment = 0;      ///< See Experiments.
  /// For instrument_lanes: the target's size, if the pixels that are covered are to be marked.
  uint32_t width = 0, height = 0;
};

struct ProfileModule {
  spirv::Words words;
  ProfileTable table;
  /// The number of 64-bit sums in each shard.
  uint32_t sums = 0;
  /// Whether the last of them are the table's counters.
  bool has_counters = false;
  /// Whether the part's sample_phase and sample_limit choose the invocations that are timed.
  bool can_sample = false;

  uint64_t data_words(const ProfilePart& part) const {
    return (part.shard_mask + uint64_t{1}) * 2 * sums;
  }
  /// The sums, with the shards added up.
  std::vector<uint64_t> decode(const StageHeader& header, const Records& records) const;
};

/// Counts how often each block runs, and each branch is taken or splits a subgroup.
ProfileModule instrument_counts(const spirv::Module& module, const SourceMap& source,
                                const ProbeOptions& probe);

/// Times each region. The table is the one that instrument_counts gives for the same arguments.
/// Unless it is empty, `stepped` says which of its counters were not 0, and code that did not run
/// gets no probes.
ProfileModule instrument_times(const spirv::Module& module, const SourceMap& source,
                               const ProbeOptions& probe, const ClockOptions& clock,
                               const std::vector<bool>& stepped = {});
/// Both, for where there is only one run. The times then include the counting. Each shard holds the
/// timers, and then the table's counters.
ProfileModule instrument_counts_and_times(const spirv::Module& module, const SourceMap& source,
                                          const ProbeOptions& probe, const ClockOptions& clock);

/// Times each invocation as a whole, into timer 0. That hardly changes the shader.
ProfileModule instrument_whole_time(const spirv::Module& module, const SourceMap& source,
                                    const ProbeOptions& probe, const ClockOptions& clock);

}  // namespace shaderprobe
