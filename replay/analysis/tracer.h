#pragma once

#include "replay/analysis/trace.h"

namespace shaderprobe {

struct TracerOutput {
  Trace trace;
  std::optional<Fidelity> fidelity;
  int64_t samples_passed = -1;
};

struct TracerJob {
  std::vector<StageSetup> stages;
  TraceOptions options;
  bool check_fidelity = false;
  /// If not empty, only invocations with these keys are wanted.
  std::vector<Key> keys;
};

/// Replays an event until the record buffer holds the wanted invocations whole, or cannot grow.
TracerOutput run_tracer(Session& session, const Work& work, const TraceRequest& request,
                        const TracerJob& job);

/// The order of a trace's invocations, which is the same on every run.
void sort_invocations(std::vector<Invocation>& invocations);
/// Sorts them, and numbers the ray tracing shaders of each launch id in the order in which they
/// began.
void order_rays(Trace& trace);

}  // namespace shaderprobe
