#include "replay/analysis/trace.h"

#include "replay/analysis/rejection.h"

namespace shaderprobe {

TraceResult trace(Session& session, const TraceRequest& request) {
  const Work work = session.work(request.event);
  TracerJob job{.options = {request.detail}, .check_fidelity = true};
  for (const Stage stage : stages_for(session, work, request.selection)) {
    job.stages.push_back(set_up(session, work, stage, request.selection, true));
  }
  TracerOutput output = run_tracer(session, work, request, job);
  if (job.stages.back().stage == Stage::Fragment) {
    mark_rejected(session, work, request, job.stages.back(), output.trace);
  }
  TraceResult result{Provenance::of(session, request.event), std::move(output.trace)};
  result.about.fidelity = *output.fidelity;
  result.about.warnings = result.trace.warnings;
  return result;
}

}  // namespace shaderprobe
