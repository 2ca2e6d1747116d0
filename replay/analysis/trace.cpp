#include "replay/analysis/trace.h"

#include <set>

#include "instrument/source/identifiers.h"
#include "replay/analysis/rejection.h"
#include "replay/analysis/sweep.h"

namespace shaderprobe {

namespace {

/// The ways to trace, best first.
std::vector<TraceManner> manners_for(Session& session, const TraceRequest& request,
                                     const TracerJob& job) {
  // Lavapipe interpolates a rectangle otherwise once its fragments ask for their primitive.
  const bool may_skip = session.device().can.is_cpu && job.stages.back().options.read_primitive &&
                        !request.selection.primitive;
  std::vector<TraceManner> manners = {{false, false}, {true, false}, {false, true}, {true, true}};
  std::erase_if(manners, [&](TraceManner manner) {
    return (manner.recompute && !request.may_recompute) || (manner.skip_primitive && !may_skip);
  });
  return manners;
}

/// Takes the first way that leaves the outputs alone, or else the best. Leaves `job` set for it.
TracerOutput trace_faithfully(Session& session, const Work& work, const TraceRequest& request,
                              TracerJob& job) {
  std::vector<TraceManner> manners = manners_for(session, request, job);
  const std::vector<StageSetup> best = job.stages;
  const auto set_manner = [&](TraceManner manner) {
    job.stages = best;
    for (StageSetup& setup : job.stages) setup.options.recompute = manner.recompute;
    job.stages.back().options.read_primitive &= !manner.skip_primitive;
  };
  // Each way takes a compile, so the search is made once for each shader.
  std::optional<TraceManner>& known = best.back().shader->trace_manner;
  const bool is_known = known && std::ranges::count(manners, *known) != 0;
  if (is_known && *known != TraceManner{}) manners.insert(manners.begin(), *known);
  if (is_known && *known == TraceManner{}) manners.resize(1);

  std::optional<TracerOutput> direct;
  for (const TraceManner manner : manners) {
    set_manner(manner);
    TracerOutput output = run_tracer(session, work, request, job);
    output.fidelity->recomputed = manner.recompute;
    if (output.fidelity->identical) {
      if (manner != TraceManner{}) known = manner;
      return output;
    }
    if (manner == TraceManner{}) direct = std::move(output);
  }
  set_manner({});
  session.explain_difference(*direct->fidelity);
  // An event with a race says nothing of others with its shader.
  if (request.may_recompute && direct->fidelity->deterministic == true) known = TraceManner{};
  return std::move(*direct);
}

/// The driver names a block by its type, which the statements that read it do not spell. So it is
/// taken to be read.
bool names_a_block(const Trace& trace, std::string_view name) {
  std::set<const Source*> sources;
  for (const Invocation& each : trace.invocations) sources.insert(&each.steps.table().source);
  for (const Source* source : sources) {
    for (const SourceFile& file : source->files) {
      for (const std::string& line : file.lines) {
        const std::vector<std::string_view> words = identifiers_in(line);
        const auto at = std::ranges::find(words, name);
        if (at != words.end() && at != words.begin() && (at[-1] == "uniform" || at[-1] == "buffer"))
          return true;
      }
    }
  }
  return false;
}

/// Leaves the uniforms and attributes that the trace shows, or shows something computed from.
void keep_those_read(std::vector<std::string>& names, const Trace& trace) {
  if (names.empty()) return;
  std::set<std::string, std::less<>> read;
  std::set<const Site*> seen;
  for (const Invocation& invocation : trace.invocations) {
    const Source& source = invocation.steps.table().source;
    invocation.steps.for_each([&](uint32_t, const Step& step) {
      if (!seen.insert(&step.site()).second) return;
      for (const std::string_view word : identifiers_in(step.site().name)) read.emplace(word);
      for (const std::string_view word : identifiers_in(source.text(step.location())))
        read.emplace(word);
    });
  }
  std::erase_if(names, [&](const std::string& name) {
    const std::vector<std::string_view> words = identifiers_in(name);
    return !words.empty() && !read.contains(words[0]) && !names_a_block(trace, words[0]);
  });
}

}  // namespace

TraceResult trace(Session& session, const TraceRequest& request) {
  const Work work = session.work(request.event);
  TracerJob job{.options = {request.detail}, .check_fidelity = true};
  job.stages = set_up_all(session, work, stages_for(session, work, request.selection),
                          request.selection, true);
  TracerOutput output = trace_faithfully(session, work, request, job);
  if (job.stages.back().stage == Stage::Fragment) {
    mark_rejected(session, work, request, job.stages.back(), output.trace);
  }
  TraceResult result{Provenance::of(session, request.event), std::move(output.trace)};
  result.about.fidelity = *output.fidelity;
  result.about.warnings = result.trace.warnings;
  std::vector<InvocationId> shown;
  for (const Invocation& each : result.trace.invocations) shown.push_back(InvocationId::of(each));
  note_shown(result.about, shown);
  keep_those_read(result.about.fidelity.uncaptured, result.trace);
  return result;
}

}  // namespace shaderprobe
