#pragma once

#include "instrument/flow/spans.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/profile/saving.h"

namespace shaderprobe {

/// One way of changing a shader, to see what that does to its time.
struct Experiment {
  CodeSpans spans;
  /// judge_skipping or judge_doubling must have allowed it.
  SavingMethod method = SavingMethod::Skipped;

  auto operator<=>(const Experiment&) const = default;
};

struct Experiments {
  /// ProfilePart::experiment chooses one, from 1. Each must be able to nest in all before it.
  std::vector<Experiment> list;
  /// They all run if it is 0, and the driver compiles only what is left.
  bool is_fixed = false;
  /// The labels of blocks whose runs are counted, each into one of the module's sums.
  std::vector<spirv::Id> counted;

  auto operator<=>(const Experiments&) const = default;
};

/// For one entry point. Without counted blocks, a fragment shader that writes a float colour gains
/// no store to memory, so its depth tests run when they did before.
ProfileModule instrument_experiments(const spirv::Module& module, const SourceMap& source,
                                     const ProbeOptions& probe, const Experiments& experiments);

}  // namespace shaderprobe
