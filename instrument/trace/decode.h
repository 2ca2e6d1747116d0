#pragma once

#include "instrument/trace/steps.h"

namespace shaderprobe {

struct DecodedSteps {
  Steps steps;
  /// The records end in the middle of one, or hold a tag that the table does not have.
  bool cut_short = false;
};

/// Reads the records that follow an invocation's TraceHeader. They may be cut short or damaged.
DecodedSteps decode_steps(std::shared_ptr<const SiteTable> table,
                          std::span<const uint32_t> records);

}  // namespace shaderprobe
