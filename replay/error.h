#pragma once

#include "instrument/error.h"

namespace shaderprobe {

/// The request was sound, but RenderDoc, the driver or the device could not carry it out.
class ReplayError : public Error {
 public:
  explicit ReplayError(const std::string& message, ErrorCode code = ErrorCode::ReplayFailed)
      : Error(message, code) {}
};

/// A shader cannot be probed on this device, though others may be.
class ShaderRefused : public ReplayError {
 public:
  explicit ShaderRefused(const std::string& message)
      : ReplayError(message, ErrorCode::ShaderRefused) {}
};

class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled", ErrorCode::Cancelled) {}
};

}  // namespace shaderprobe
