#pragma once

#include "replay/analysis/selection.h"

namespace shaderprobe::live {

/// An event whose probes are switched on.
struct ProbedEvent {
  Work work;
  /// One for each shader, in pipeline order.
  std::vector<StageSetup> setups;
  /// Their headers, once the GPU has written to them.
  std::vector<StageHeader> after;
};

/// What an analysis wants of a live run.
struct Plan {
  /// The events. One id alone must run shaders, and fit the selection.
  uint32_t first = 0, last = ~0U;
  Selection selection;
  /// Whether a selection that names nothing stands for all stages, and not for the last.
  bool all_stages = false;
  /// See set_up.
  bool full_key = false;
  bool keeps_early_tests = true;
  bool needs_clocks = false;
  /// The room for records. A device may give less.
  uint64_t record_words = 0;

  /// For each shader of a new pipeline. Gives nothing for one that needs no probes, and throws
  /// InputError if the request does not fit it.
  std::function<spirv::Words(const StageSetup&)> instrument;
  /// As an event is submitted: finds room for its records, and fills in its headers. Returns false
  /// if there is none. Otherwise the event stays in its place.
  std::function<bool(ProbedEvent&)> arm;
  /// Once the frame has run.
  std::function<void()> collect;

  bool is_single() const { return first == last; }
  Plan& only(std::optional<uint32_t> event) {
    first = event.value_or(0);
    last = event.value_or(~0U);
    return *this;
  }
};

}  // namespace shaderprobe::live
