#pragma once

#include "replay/target/fidelity.h"

namespace shaderprobe {

/// Calls `run` with false, and if its probes changed the outputs, with true to have sums and
/// products recomputed. Returns the result that left them alone, or else the first.
template <class Run>
auto retry_if_outputs_change(bool may_recompute, const Run& run) {
  auto direct = run(false);
  const Fidelity& fidelity = direct.info.fidelity;
  if (fidelity.identical || fidelity.deterministic != true || !may_recompute) return direct;
  auto copied = run(true);
  copied.info.fidelity.recomputed = true;
  return copied.info.fidelity.identical ? std::move(copied) : std::move(direct);
}

}  // namespace shaderprobe
