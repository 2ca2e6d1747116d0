#pragma once

#include "instrument/profile/profile.h"
#include "instrument/trace/filter.h"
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
  /// Leaves out the ticks that the text does not show: a second clock's, and all on a CPU.
  bool only_telling_ticks = false;
  /// How many of each shader's costliest parts get their saving measured. By default
  /// kDefaultSavings if all of the event is timed on a GPU, and else none.
  std::optional<uint32_t> savings;
  /// More parts to measure.
  std::vector<LineSpan> what_if;
};

inline constexpr uint32_t kDefaultSavings = 10;

struct ProfileResult {
  Provenance info;
  std::vector<ShaderProfile> shaders;
  /// One for each clock that was used. The first is the main one.
  std::vector<Timing> timings;
  /// The event's time without probes, in nanoseconds, which savings are shares of.
  std::optional<double> gpu_time;
  /// The device is a CPU, whose ticks say nothing of a GPU's.
  bool is_on_cpu = false;

  uint64_t invocations() const;
  /// In nanoseconds.
  std::optional<double> time_saved(const Saving& saving) const {
    return saving.method && gpu_time ? std::optional(saving.share * *gpu_time) : std::nullopt;
  }
  /// Whether one call takes less than the main clock can tell from nothing.
  bool below_resolution(const ProfileNode& node) const;
};

/// One replay counts, exactly, and one counts lanes. Others time, with nothing else in the shader,
/// and the last ones measure savings. A live run counts and times at once, and does no more.
ProfileResult run(Target& target, const ProfileRequest& request);

}  // namespace shaderprobe
