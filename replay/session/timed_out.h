#pragma once

#include "replay/error.h"

namespace shaderprobe {

/// The worker did not answer in time, and was ended.
class TimedOut : public ReplayError {
 public:
  using ReplayError::ReplayError;
};

}  // namespace shaderprobe
