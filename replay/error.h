#pragma once

#include "instrument/error.h"

namespace shaderprobe {

/// The request was sound, but RenderDoc, the driver or the device could not carry it out.
class ReplayError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A shader cannot be probed on this device, though others may be.
class ShaderRefused : public ReplayError {
 public:
  using ReplayError::ReplayError;
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace shaderprobe
