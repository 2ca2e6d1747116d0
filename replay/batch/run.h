#pragma once

#include "replay/batch/judge.h"
#include "replay/batch/measure.h"
#include "replay/batch/reports.h"

namespace shaderprobe::batch {

struct BatchRequest {
  std::vector<std::filesystem::path> paths;
  std::filesystem::path output;
  MeasureOptions measure;
  std::optional<Folder> baseline;
  Standards standards;
  uint32_t jobs = 1;
  /// From 1.
  uint32_t shard = 1, shards = 1;
  /// Keeps all of the output's records whose captures are unchanged, errors and old timings too.
  bool resume = false;
  /// Replays even those that are unchanged.
  bool force = false;
  uint64_t max_bytes = uint64_t{4} << 30;
  /// Told of each capture as it ends, from one thread at a time.
  std::function<void(const std::string&)> print_diagnostic;
};

/// Throws InputError if nothing can be done. A capture that fails only becomes an error entry.
Totals run_batch(const BatchRequest& request);

/// `paths` are the outputs of all shards of one run. Their failures stand, and the request's
/// standards can only add to them.
Totals merge_shards(const BatchRequest& request);

}  // namespace shaderprobe::batch
