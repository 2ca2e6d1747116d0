#pragma once

#include <functional>
#include <set>

#include "replay/batch/budget.h"
#include "replay/batch/record.h"
#include "replay/compare/suspects.h"

namespace shaderprobe::batch {

struct Standards {
  bool has_baseline = false;
  Budget budget;
  /// Instructions and findings always are.
  bool gates_pictures = false;
  bool gates_time = false;
  /// In percent, where no rule of the budget has one.
  double picture_tolerance = 0;
};

/// The bytes of one of a record's outputs, if they were kept.
using OutputReader = std::function<std::optional<std::string>(const OutputRecord&)>;

/// A capture, and what the baseline has of it.
struct Comparison {
  Record& record;
  const Record* before = nullptr;
  OutputReader read_output, read_output_before;
  /// The baseline's, and the record's. Either may be null.
  Fingerprints fingerprints{};
};

/// Adds to the record's verdict, so that it keeps the failures that a shard has found. Returns the
/// indices of the budget's rules that match any of it.
std::set<size_t> judge(const Comparison& comparison, const Standards& standards);

/// Leaves only what was measured.
void forget_verdict(Record& record);

}  // namespace shaderprobe::batch
