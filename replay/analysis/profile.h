#pragma once

#include "instrument/profile/profile.h"
#include "replay/analysis/timing.h"
#include "replay/target/selection.h"

namespace shaderprobe {

struct ProfileRequest {
  uint32_t event = 0;
  Selection selection;
  /// Those that the device lacks are left out. With none, there are only counts.
  std::vector<Clock> clocks = {Clock::Subgroup, Clock::Device};
  uint32_t repeats = kDefaultRepeats;
  /// Each repeat times one invocation in so many. 0 chooses by the size of the event.
  uint32_t sample_one_in = 0;
};

struct ProfileResult {
  Provenance info;
  std::vector<ShaderProfile> shaders;
  /// One for each clock that was used. The first is the main one.
  std::vector<Timing> timings;

  uint64_t invocations() const;
  /// Whether one call takes less than the main clock can tell from nothing.
  bool below_resolution(const ProfileNode& node) const;
};

/// One replay counts, exactly. Others time, with nothing else in the shader. A live run does both
/// at once.
ProfileResult run(Target& target, const ProfileRequest& request);

}  // namespace shaderprobe
