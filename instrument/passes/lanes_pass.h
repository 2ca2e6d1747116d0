#pragma once

#include "instrument/passes/profile_pass.h"
#include "instrument/profile/profile.h"

namespace shaderprobe {

/// A line's reads of textures and buffers, or else the last float that it computes.
struct WatchedLine {
  Location location;
  bool of_reads = false;

  auto operator<=>(const WatchedLine&) const = default;
};

struct LaneOptions {
  /// As for instrument_times.
  std::vector<bool> stepped;
  std::vector<WatchedLine> watched;

  auto operator<=>(const LaneOptions&) const = default;
};

/// What shows why a shader is slow, beyond its counts.
struct LaneCounts {
  /// For each of the table's counters: the lanes of the subgroups that ran that code, busy or not.
  /// Empty without ballots.
  std::vector<uint64_t> lanes;
  /// Of the lanes that a fragment shader was started in.
  std::optional<double> helper_share;
  /// The pixels that had a fragment, if the part gave a size.
  uint64_t pixels = 0;
  /// Those that gave all invocations that ran them the same values, in the same order.
  std::vector<WatchedLine> uniform;
};

/// The data is the shards of `counts`, two words for each watched line, and a bit for each pixel.
struct LanesModule {
  spirv::Words words;
  /// The helpers, the invocations, and the table's counters. It has no words.
  ProfileModule counts;
  std::vector<WatchedLine> watched;
  bool has_lanes = false;
  bool has_helpers = false;

  uint64_t data_words(const ProfilePart& part) const;
  LaneCounts decode(const StageHeader& header, const Records& records) const;
};

/// For all of an event's invocations. Its counters are those of instrument_counts.
LanesModule instrument_lanes(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const LaneOptions& options);

}  // namespace shaderprobe
