#pragma once

#include "instrument/passes/places.h"

namespace shaderprobe {

/// The shader's side of timing. Each probe charges the time since the probe before it to whatever
/// ran between them, so nothing has to be unwound at a discard, and no interval spans a call.
class Stopwatch {
 public:
  /// `charge` is given a probe's tag and the ticks since the probe before.
  Stopwatch(Runtime& runtime, const ClockOptions& options,
            const std::function<void(spirv::Uint tag, spirv::Uint ticks)>& charge);

  void start(spirv::Code& code);
  /// Lets the driver drop all probes from the code that follows.
  void disable(spirv::Code& code);

  /// A clock read is no barrier to code motion, and waits for no texture. So a probe may be given
  /// `results` that it must wait for: they decide a branch around the read, which is always taken
  /// but for one value in 2^32.
  void probe(spirv::Uint tag, const spirv::Words& results = {});

  /// The words of what the instruction at `position` returns.
  spirv::Words returned_words(spirv::Code& code, uint32_t position);
  spirv::Words output_words(spirv::Code& code, const Places& places, const Runtime::Entry& entry);

 private:
  spirv::Uint now(spirv::Code& code);

  Runtime& runtime_;
  Clock clock_;
  spirv::Id running_, last_, probe_;
};

}  // namespace shaderprobe
