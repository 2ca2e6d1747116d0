#pragma once

#include "replay/error.h"

namespace shaderprobe {

/// The worker did not answer in time, and was ended.
class TimedOut : public ReplayError {
 public:
  TimedOut(const std::string& message, bool was_computing)
      : ReplayError(message, ErrorCode::TimedOut), was_computing(was_computing) {}

  /// It was not waiting for the device.
  bool was_computing;
};

}  // namespace shaderprobe
