#pragma once

#include <chrono>

#include "instrument/profile/profile.h"
#include "instrument/trace/filter.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {

struct SavingsRequest {
  /// How many of the costliest parts to measure.
  uint32_t parts = 0;
  std::vector<LineSpan> ranges;
  /// Each part is timed at least twice, and up to this often while its times vary.
  uint32_t most_rounds = 7;
  /// It limits how many parts get a pipeline of their own.
  std::optional<std::chrono::steady_clock::time_point> deadline;
};

/// Throws InputError unless one of the shaders has code on those lines.
void check_has_code(std::span<const StageSetup> counted, const LineSpan& lines);

/// Measures what parts of one shader would save, and adds that to `profile`, which has the counts
/// of all its invocations. Ranges that lie in no code of this shader are left out. Returns the
/// event's time without probes, in nanoseconds, if it was taken. Throws ShaderRefused.
std::optional<double> measure_savings(Target& target, const StageSetup& counted,
                                      const SavingsRequest& request, ShaderProfile& profile);

}  // namespace shaderprobe
