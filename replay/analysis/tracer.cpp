#include "replay/analysis/tracer.h"

#include <algorithm>

#include "replay/analysis/stage_tracer.h"

namespace shaderprobe {
namespace {

/// A race can make each replay need more than the one before.
constexpr int kMostReplays = 8;

}  // namespace

void sort_invocations(std::vector<Invocation>& invocations) {
  std::ranges::sort(invocations, [](const Invocation& a, const Invocation& b) {
    if (a.stage != b.stage) return a.stage < b.stage;
    if (a.key != b.key) return a.key < b.key;
    if (a.order != b.order) return a.order < b.order;
    // Nothing tells a fragment its instance, so its depth and its values have to.
    return std::forward_as_tuple(std::bit_cast<uint32_t>(a.depth), a.steps.words()) <
           std::forward_as_tuple(std::bit_cast<uint32_t>(b.depth), b.steps.words());
  });
}

// The GPU numbers the traces of all launch ids together.
void order_rays(Trace& trace) {
  sort_invocations(trace.invocations);
  const Invocation* before = nullptr;
  for (const size_t index : reading_order(trace)) {
    Invocation& call = trace.invocations[index];
    if (!traces_rays(call.stage)) return;
    call.order = before != nullptr && before->key == call.key ? before->order + 1 : 0;
    before = &call;
  }
}

TracerOutput run_tracer(Session& session, const Work& work, const TraceRequest& request,
                        const TracerJob& job) {
  // The slack is for the slot, the filter and the rounding of each allocation.
  const uint64_t device_words = session.buffer_limit() - job.stages.size() * 2 * kFilterWords;
  const uint64_t budget = std::min(request.max_bytes / 4, device_words) / job.stages.size();
  std::vector<StageTracer> tracers;
  tracers.reserve(job.stages.size());
  for (const StageSetup& setup : job.stages)
    tracers.emplace_back(setup, job, request.limit, budget);

  TracerOutput output;
  for (int round = 1, again = 1; again != 0; ++round) {
    ProbeRequest probes{.events = {{&work}}, .count_samples = job.options.isolate};
    for (StageTracer& tracer : tracers) probes.events[0].stages.push_back(tracer.add_to(probes));
    const ProbeResult result = session.probe(probes);
    output.samples_passed = result.samples_passed;
    again = 0;
    for (size_t i = 0; i < tracers.size(); ++i) {
      again += tracers[i].review(session, result.headers[0][i], round == kMostReplays) ? 1 : 0;
    }
  }
  for (const StageTracer& tracer : tracers) tracer.collect(session, output.trace, tracers.size());
  if (work.event.traces_rays()) order_rays(output.trace);
  if (job.check_fidelity) output.fidelity = session.check_fidelity(false);
  return output;
}

}  // namespace shaderprobe
