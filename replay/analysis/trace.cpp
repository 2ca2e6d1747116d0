#include "replay/analysis/trace.h"

#include <set>

#include "instrument/source/identifiers.h"
#include "replay/analysis/invocation_id.h"
#include "replay/analysis/rejection.h"

namespace shaderprobe {

namespace {

constexpr std::array<TraceStrategy, 4> kByPreference = {
    {{},
     {.recompute = true},
     {.skip_primitive_id = true},
     {.recompute = true, .skip_primitive_id = true}}};

TracerOutput trace_with(Target& target, const TraceRequest& request, TraceStrategy strategy) {
  const auto adjust = [strategy](StageSetup& setup) {
    setup.options.recompute = strategy.recompute;
    setup.options.read_primitive = setup.can_read_primitive && !strategy.skip_primitive_id;
    return true;
  };
  TracerOutput output = run_tracer(
      target, request, {.options = {request.detail}, .adjust = adjust, .checks_fidelity = true});
  output.last_run.info.fidelity.recomputed = strategy.recompute;
  return output;
}

/// Takes the first strategy that leaves the outputs alone, or else the best.
TracerOutput trace_with_best_strategy(Target& target, const TraceRequest& request) {
  const ShaderEvent& work = *target.known_works(EventRange::of(request.event)).at(0);
  const Stage last_stage = stages_for(target, work, request.selection).back();
  const StageSetup last = set_up(target, work, *work.use_of(last_stage), request.selection, true);
  const bool may_skip = last.can_read_primitive && !last.options.read_primitive;
  std::vector<TraceStrategy> strategies;
  std::ranges::copy_if(kByPreference, std::back_inserter(strategies), [&](TraceStrategy each) {
    return (!each.recompute || request.may_recompute) && (!each.skip_primitive_id || may_skip);
  });

  // Each takes a compile, so the search is made once for each shader.
  std::optional<TraceStrategy>& known = last.shader->trace_strategy;
  const bool is_known = known && std::ranges::count(strategies, *known) != 0;
  if (is_known && *known != TraceStrategy{}) strategies.insert(strategies.begin(), *known);
  if (is_known && *known == TraceStrategy{}) strategies.resize(1);
  if (!request.seeks_fidelity)
    return trace_with(target, request,
                      is_known ? *known : TraceStrategy{.skip_primitive_id = may_skip});

  TracerOutput direct;
  for (const TraceStrategy strategy : strategies) {
    TracerOutput output = trace_with(target, request, strategy);
    if (output.last_run.info.fidelity.identical) {
      if (strategy != TraceStrategy{}) known = strategy;
      return output;
    }
    if (strategy == TraceStrategy{}) direct = std::move(output);
  }
  // An event with a race says nothing of others with its shader.
  if (request.may_recompute && direct.last_run.info.fidelity.deterministic == true)
    known = TraceStrategy{};
  return direct;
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

TraceResult run(Target& target, const TraceRequest& request) {
  auto [trace, last_run] = target.can_replay()
                               ? trace_with_best_strategy(target, request)
                               : run_tracer(target, request, {.options = {request.detail}});
  if (const StageSetup& last = last_run.stages.back(); last.stage == Stage::Fragment)
    mark_rejected(target, request, last, trace);
  TraceResult result{std::move(last_run.info), std::move(trace)};
  add_warnings(result.info.warnings, result.trace.warnings);
  std::vector<InvocationId> shown;
  for (const Invocation& each : result.trace.invocations) shown.push_back(InvocationId::of(each));
  note_shown(result.info, shown);
  keep_those_read(result.info.fidelity.uncaptured, result.trace);
  return result;
}

}  // namespace shaderprobe
