#pragma once

#include "instrument/passes/lvalues.h"

namespace shaderprobe {

/// The shader's side of timing. Each probe charges the time since the probe before it to whatever
/// ran between them, so nothing has to be unwound at a discard, and no interval spans a call.
class Stopwatch {
 public:
  /// `charge` is given a probe's tag and the ticks since the probe before.
  Stopwatch(Runtime& runtime, const ClockOptions& options,
            const std::function<void(spirv::Uint tag, spirv::Uint ticks)>& charge);

  void start(spirv::Code& code, spirv::Bool probing);
  /// Lets the driver drop all probes from the code that follows.
  void disable(spirv::Code& code);

  /// For the wrapper: idles for `wait` ticks.
  ///
  /// A busy GPU serves its oldest subgroups first, so a subgroup's first instructions take several
  /// times as long as its last. After it has waited, it is the oldest, and all take alike.
  /// A workgroup then starts together, or its first barrier would be charged with the difference.
  void settle(spirv::Uint wait, bool is_workgroup);

  /// A clock read is no barrier to code motion, and waits for no texture. So a probe may be given
  /// `results` that it must wait for: they decide a branch around the read, which is always taken
  /// but for one value in 2^32.
  void probe(spirv::Uint tag, const spirv::Words& results = {});

  /// The words of what the instruction at `position` returns, or gives to a call.
  spirv::Words passed_words(spirv::Code& code, const LValues& lvalues, uint32_t position);
  spirv::Words output_words(spirv::Code& code, const LValues& lvalues, const Runtime::Entry& entry);

 private:
  spirv::Uint now(spirv::Code& code);
  spirv::Words words_of(spirv::Code& code, const LValues& lvalues,
                        const std::vector<Write>& values);

  Runtime& runtime_;
  ClockOptions options_;
  spirv::Id probing_, last_, probe_;
};

}  // namespace shaderprobe
