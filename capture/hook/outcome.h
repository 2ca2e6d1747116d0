#pragma once

#include <shaderprobe/capture.h>

#include <string>

namespace shaderprobe::hook {

/// Failures are returned, not thrown: "RenderDoc is absent" is the usual case and must be cheap.
struct Outcome {
  ShaderprobeStatus status = SHADERPROBE_OK;
  std::string reason;

  bool ok() const { return status == SHADERPROBE_OK; }
};

}  // namespace shaderprobe::hook
