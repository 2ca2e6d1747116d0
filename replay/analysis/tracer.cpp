#include "replay/analysis/tracer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "replay/analysis/invocation_order.h"
#include "replay/analysis/rejection.h"
#include "replay/analysis/stage_tracer.h"

namespace shaderprobe {
namespace {

/// A race can make each replay need more than the one before.
constexpr int kMaxReplays = 8;

uint64_t guess_invocations(Target& target, const ShaderEvent& work, Stage stage) {
  if (!knows_extent(work, stage)) return UINT64_MAX;
  const std::array<uint64_t, 2> extent = grid_extent(target, work, stage);
  // Fragments overlap, vertices run again, and a ray calls a shader many times.
  if (!has_workgroups(stage) && stage != Stage::RayGen) return 4 * extent[0] * extent[1];
  return extent[0] * extent[1] * work.event.groups[2] * workgroup_size(target, work, stage)[2];
}

/// With one run, invocations that turn out not to meet a condition may take all the rooms.
void throw_if_crowded_out(const ProbedRun& run) {
  for (const StageSetup& setup : run.stages) {
    const std::vector<Key> keys = matching_keys(setup.header, run.records);
    if (keys.empty()) continue;
    throw ReplayError(fmt::format(
        "invocations match, such as the {}, but others took the room for traces first; select that "
        "one too, or raise --max-bytes",
        describe(Invocation{setup.stage, *std::min_element(keys.begin(), keys.end())})));
  }
}

bool takes_two_steps(const Target& target, const Shader& shader) {
  return target.can_replay() && is_large(shader.behaviour());
}

/// All runs with no steps have one form, so the one that finds the arms serves again to find
/// rejected fragments.
TraceOptions options_for(const Target& target, StageSetup& setup, TraceOptions options) {
  const bool has_steps = options.detail > Detail::Inputs;
  setup.options.recompute &= has_steps;
  if (takes_two_steps(target, *setup.shader))
    options.arms = has_steps ? setup.shader->traced_arms.value_or(ArmBits()) : ArmBits();
  return options;
}

/// Returns whether any were new.
bool note_arms(const ProbedRun& run, int runs) {
  bool has_learnt = false;
  for (const StageSetup& setup : run.stages) {
    std::optional<ArmBits>& known = setup.shader->traced_arms;
    if (!known) known.emplace();
    has_learnt |= learn_arms(*known, unknown_arms(setup.header, run.records), runs);
  }
  return has_learnt;
}

/// Asks cheaply where the selected invocations go in large shaders that have not been traced yet.
void find_arms(Target& target, ProbePlan plan, const TracerJob& job) {
  plan.checks_fidelity = false;
  plan.instrument = [&](StageSetup& setup) {
    if (!takes_two_steps(target, *setup.shader) || setup.shader->traced_arms ||
        (job.adjust && !job.adjust(setup)))
      return false;
    if (is_judged_by_early_tests(setup)) setup.options.early_tests = EarlyTests::Force;
    setup.instrument(instrument_trace, options_for(target, setup, {Detail::Inputs}));
    return true;
  };
  plan.arm = [](std::span<StageSetup> stages, RecordSpace& space) {
    for (StageSetup& setup : stages) {
      const TracePart part{.arm_words = setup.module<TraceModule>()->arm_words};
      setup.header.set_part(part);
      setup.header.data = space.allocate(part.words());
    }
  };
  note_arms(probe_event(target, plan), 0);
}

}  // namespace

TracerOutput run_tracer(Target& target, const TraceRequest& request, const TracerJob& job) {
  // Beyond a stage's budget: a filter of keys, and rounding.
  const uint64_t slack = target.can_replay() ? 2 * kFilterWords : 32;
  std::vector<StageTracer> tracers;
  const ProbePlan plan{
      .events = EventRange::of(request.event),
      .selection = request.selection,
      .shows_values = true,
      .keeps_early_tests = false,
      .record_words = request.max_bytes / 4 + 256 * slack,
      .checks_fidelity = job.checks_fidelity,
      .counts_samples = job.options.isolate,
      .instrument =
          [&](StageSetup& setup) {
            if (job.adjust && !job.adjust(setup)) return false;
            setup.instrument(instrument_trace, options_for(target, setup, job.options));
            return true;
          },
      .arm =
          [&](std::span<StageSetup> stages, RecordSpace& space) {
            const uint64_t words = space.left() - std::min(space.left(), stages.size() * slack);
            for (StageSetup& setup : stages) {
              if (tracers.size() == setup.index) {
                tracers.emplace_back(setup, job, request.limit,
                                     std::min(request.max_bytes / 4, words) / stages.size());
                if (!target.can_replay())
                  tracers.back().size_for_one_run(
                      guess_invocations(target, *setup.work, setup.stage));
              }
              tracers[setup.index].arm(setup, space);
            }
          },
      .used = [](const StageSetup& setup,
                 const RecordReader& read) { return used_by_traces(setup.header, read); }};

  TracerOutput output;
  ProbedRun& run = output.last_run;
  const bool has_steps = job.options.detail > Detail::Inputs;
  // Only a run with steps follows the shader's own switches. The first of those then finds the
  // arms.
  if (has_steps && target.can_replay() && !request.selection.marked) find_arms(target, plan, job);
  int compiles = 1;
  bool again = true;
  for (int round = 1; std::exchange(again, false); ++round) {
    run = probe_event(target, plan);
    for (; has_steps && note_arms(run, compiles); ++compiles) run = probe_event(target, plan);
    for (const StageSetup& setup : run.stages)
      again |= tracers[setup.index].review(setup.header, run.records,
                                           round == kMaxReplays || !target.can_replay());
  }
  for (const StageSetup& setup : run.stages)
    tracers[setup.index].collect(setup.header, run.records, output.trace, tracers.size());
  if (!target.can_replay() && output.trace.invocations.empty()) throw_if_crowded_out(run);
  if (run.works.at(0)->event.traces_rays()) order_rays(output.trace);
  run.records = {};
  return output;
}

}  // namespace shaderprobe
