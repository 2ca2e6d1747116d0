#pragma once

#include "instrument/passes/trace_pass.h"
#include "replay/analysis/trace.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {

struct TracerJob {
  TraceOptions options;
  /// May change a stage's options, and says whether it is traced.
  std::function<bool(StageSetup&)> adjust;
  bool checks_fidelity = false;
  /// If not empty, only invocations with these keys are wanted.
  std::vector<Key> keys;
};

struct TracerOutput {
  Trace trace;
  ProbedRun last_run;
};

/// Runs an event until the record buffer holds the wanted invocations whole, or cannot grow.
TracerOutput run_tracer(Target& target, const TraceRequest& request, const TracerJob& job);

}  // namespace shaderprobe
