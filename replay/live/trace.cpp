#include <fmt/format.h>

#include "replay/analysis/stage_tracer.h"
#include "replay/live/run.h"

namespace shaderprobe {
namespace {

uint64_t guess_invocations(ProbeHost& host, const Work& work, Stage stage) {
  if (!knows_extent(work, stage)) return UINT64_MAX;
  const std::array<uint64_t, 2> extent = grid_extent(host, work, stage);
  // Fragments overlap, vertices run again, and a ray calls a shader many times.
  if (!has_workgroups(stage) && stage != Stage::RayGen) return 4 * extent[0] * extent[1];
  return extent[0] * extent[1] * work.event.groups[2] * workgroup_size(host, work, stage)[2];
}

/// Telling more takes further runs.
void mark_passed(const live::ProbedEvent& event, Trace& trace) {
  const StageSetup& last = event.setups.back();
  if (event.work.has_tests() && !last.shader->behaviour().declares_early_tests) return;
  for (Invocation& invocation : trace.invocations) {
    if (invocation.stage == Stage::Fragment) invocation.rejected = false;
  }
}

void name_a_match(live::Run& run, const StageTracer& tracer, Stage stage) {
  const std::vector<Key> keys = tracer.matching_keys(run);
  if (keys.empty()) return;
  throw ReplayError(fmt::format(
      "invocations match, such as the {}, but others took the room for traces first; select that "
      "one too, or raise --max-bytes",
      describe(Invocation{stage, *std::min_element(keys.begin(), keys.end())})));
}

}  // namespace

TraceResult trace(const LiveProgram& program, const TraceRequest& request) {
  live::Run run(program);
  const TracerJob job{.options = {request.detail}};
  std::deque<StageTracer> tracers;
  TraceResult result;
  run.plan = {.first = request.event,
              .last = request.event,
              .selection = request.selection,
              .full_key = true,
              .keeps_early_tests = false,
              .record_words = request.max_bytes / 4};
  run.plan.instrument = [&](const StageSetup& setup) {
    return setup.shader->traced(setup.options, job.options)->words;
  };
  run.plan.arm = [&](live::ProbedEvent& event) {
    constexpr uint64_t kRounding = 32;
    const uint64_t share = run.words_left() / event.setups.size();
    if (share <= kRounding) throw InputError("--max-bytes leaves no room for a trace");
    for (StageSetup& setup : event.setups) {
      StageTracer& tracer = tracers.emplace_back(setup, job, request.limit, share - kRounding);
      tracer.size_for_one_run(guess_invocations(run, event.work, setup.stage));
      setup.header = tracer.add_to(run.room()).header;
    }
    return true;
  };
  run.plan.collect = [&] {
    const live::ProbedEvent& event = run.probed().at(0);
    for (size_t i = 0; i < tracers.size(); ++i) {
      tracers[i].review(run, event.after[i], true);
      tracers[i].collect(run, result.trace, tracers.size());
    }
    for (size_t i = 0; i < tracers.size() && result.trace.invocations.empty(); ++i)
      name_a_match(run, tracers[i], event.setups[i].stage);
    order_rays(result.trace);
    mark_passed(event, result.trace);
  };
  run.execute();
  result.about = run.provenance();
  add_warnings(result.about.warnings, result.trace.warnings);
  return result;
}

}  // namespace shaderprobe
