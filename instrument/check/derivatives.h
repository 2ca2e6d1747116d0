#pragma once

#include "instrument/check/reporter.h"

namespace shaderprobe {

/// Finds the derivatives, and the texture reads that need them, which the pixels of a quad do not
/// all run. Each pixel counts its runs, and they compare those at the shader's end.
///
/// A shader that can kill a fragment is left alone, since its quads do not meet again.
class DerivativeCheck {
 public:
  DerivativeCheck(Runtime& runtime, FaultReporter& reporter);

  /// For the wrapper, after the shader.
  void end(spirv::Code& code);

 private:
  struct Counter {
    uint32_t site;
    spirv::Id variable;
  };

  void count(uint32_t position);

  Runtime& runtime_;
  FaultReporter& reporter_;
  /// Screening has one for all sites.
  std::vector<Counter> counters_;
};

}  // namespace shaderprobe
