// How a Session carries out a ProbePlan.

#include <algorithm>
#include <unordered_map>

#include "instrument/compile/apply_settings.h"
#include "replay/session/matching.h"
#include "replay/session/session.h"
#include "replay/session/slots.h"

namespace shaderprobe {
namespace {

/// Plain replays that must all agree before a difference is put down to the probes.
constexpr int kDeterminismReplays = 4;

bool ran_same_commands(const ShaderEvents& works, const layer::ReplayReport& report) {
  std::unordered_map<uint32_t, std::vector<const layer::Command*>> seen;
  for (const layer::Command& command : report.commands) seen[command.recorded].push_back(&command);
  return std::ranges::all_of(works, [&](const ShaderEvent* work) {
    const auto& runs = seen[work->command.recorded];
    return runs.size() == 1 && runs[0]->counts == work->command.counts &&
           runs[0]->draws == work->command.draws;
  });
}

/// The shader of each variant's last stage.
std::vector<std::string> names_of(const std::vector<layer::Variant>& variants,
                                  const ProbedRun& run) {
  std::map<uint64_t, Shader*> shaders;
  for (const StageSetup& setup : run.stages) shaders[setup.work->pipeline.id] = setup.shader;
  std::vector<std::string> names;
  names.reserve(variants.size());
  for (const layer::Variant& variant : variants)
    names.push_back(shaders.at(variant.pipeline)->name());
  return names;
}

/// Two parts of a batch that failed, or nothing if it would fail however it is split. A driver
/// refuses a pipeline, with all its events.
std::vector<ShaderEvents> halves_of(const ShaderEvents& batch, bool is_too_large) {
  if (is_too_large && batch.size() > 1) {
    const auto middle = batch.begin() + std::ssize(batch) / 2;
    return {ShaderEvents(batch.begin(), middle), ShaderEvents(middle, batch.end())};
  }
  std::set<uint64_t> pipelines;
  for (const ShaderEvent* work : batch) pipelines.insert(work->pipeline.id);
  if (pipelines.size() == 1) return {};
  const uint64_t middle = *std::next(pipelines.begin(), std::ssize(pipelines) / 2);
  std::vector<ShaderEvents> halves(2);
  for (const ShaderEvent* work : batch) halves[work->pipeline.id < middle ? 0 : 1].push_back(work);
  return halves;
}

}  // namespace

ShaderEvents Session::readable_works(EventRange events, Provenance& info) {
  if (events.single()) return {&work(events.first)};
  ShaderEvents works;
  Misfit none;
  for (const ShaderEvent& each : frame()) {
    if (!events.contains(each.event.id)) continue;
    try_event(each, info, none, [&] {
      require_shaders(each);
      for (const layer::ShaderUse& use : each.pipeline.shaders) shader(use);
      works.push_back(&each);
    });
  }
  return works;
}

ShaderEvents Session::known_works(EventRange events) {
  Provenance ignored;
  return readable_works(events, ignored);
}

std::vector<ShaderEvents> Session::batches(const ShaderEvents& works) {
  // A multi-draw is split to give each draw its slot, which would make gl_DrawID always 0.
  const auto can_split = [&](const ShaderEvent& work) {
    return std::ranges::none_of(work.pipeline.shaders, [&](const layer::ShaderUse& use) {
      return shader(work, use.stage).behaviour().built_ins.contains(spv::BuiltIn::DrawIndex);
    });
  };
  std::vector<ShaderEvents> groups(1);
  for (const ShaderEvent* work : works) {
    const bool shares = work->in_frame && work->pipeline.free_set != layer::kNoSet &&
                        (work->command.draws <= 1 || can_split(*work));
    (shares ? groups[0] : groups.emplace_back()).push_back(work);
  }
  if (groups[0].empty()) groups.erase(groups.begin());
  return groups;
}

Provenance Session::probe(const ProbePlan& plan, const std::function<void(ProbedRun&)>& visit) {
  Provenance info = provenance(plan.events.single());
  Misfit misfit;
  ShaderEvents works;
  for (const ShaderEvent* each : readable_works(plan.events, info)) {
    if (plan.wants && !plan.wants(*each)) continue;
    try_event(*each, info, misfit, [&] {
      if (!set_up_event(*this, plan, *each, plan.instrument).empty()) works.push_back(each);
    });
  }
  if (works.empty() && info.skipped.empty()) misfit.throw_if_any();

  bool is_lost = false;
  const std::function<void(const ShaderEvents&)> probe_all = [&](const ShaderEvents& some) {
    for (const ShaderEvents& batch : batches(some)) {
      if (is_lost) return;
      ProbedRun run;
      try {
        run = probe_batch(plan, batch);
      } catch (const Error& error) {
        const bool is_of_a_shader = error.code == ErrorCode::ShaderRefused ||
                                    dynamic_cast<const UnreadableShader*>(&error) != nullptr;
        if (info.event || !is_of_a_shader) throw;
        const std::vector<ShaderEvents> halves =
            halves_of(batch, dynamic_cast<const RecordBufferFull*>(&error) != nullptr);
        std::ranges::for_each(halves, probe_all);
        for (const ShaderEvent* each : halves.empty() ? batch : ShaderEvents())
          info.skip(each->event.id, error.what());
        continue;
      }
      is_lost = !run.failure.empty();
      info.merge(run.info);
      visit(run);
    }
  };
  probe_all(works);
  if (is_lost) info.fidelity = {.checked = false};
  if (!plan.shows_values) info.fidelity.uncaptured.clear();
  return info;
}

ProbedRun Session::probe_batch(const ProbePlan& plan, ShaderEvents batch) {
  // Alone, RenderDoc may replay an event with its own copy of the pipeline.
  if (batch.size() == 1) batch[0] = &work(batch[0]->event.id);
  const uint64_t slots = slot_words(batch);
  const uint64_t limit = device_.caps.max_buffer_words;
  if (slots > limit) throw RecordBufferFull();
  RecordSpace space(std::min(plan.record_words, limit - slots));
  ProbedRun run;
  for (const ShaderEvent* each : batch)
    arm_event(plan, set_up_event(*this, plan, *each, plan.instrument), space, run);

  const uint32_t id = batch[0]->in_frame ? kWholeFrame : batch[0]->event.id;
  worker();
  if (baseline_for(id).event != id) take_baseline(id);
  layer::ReplayPlan for_layer = layer_plan(plan, run, space);
  variant_names_ = names_of(for_layer.variants, run);
  set_uniforms_in(for_layer, batch);
  backend_->translate(for_layer, batch, *this);
  layer::ReplayReport report;
  try {
    report = replay(id, std::move(for_layer), "with probes");
  } catch (ReplayLost& lost) {
    const WordRange all = {0, static_cast<uint32_t>(lost.data.size())};
    run.failure = lost.what();
    run.records = Records({all}, std::move(lost.data));
    return run;
  }
  if (!report.refusal.empty()) {
    // A driver's log has several lines.
    std::ranges::replace(report.refusal, '\n', ' ');
    throw ShaderRefused(report.refusal);
  }
  if (id != kWholeFrame) match_event(batch[0]->event, report);
  if (id == kWholeFrame && !ran_same_commands(batch, report))
    throw ReplayError(
        "two replays of the frame ran different commands, so records cannot be matched to events");
  for (const layer::Command& command : report.commands) {
    if (command.nanoseconds >= 0)
      run.nanoseconds = run.nanoseconds.value_or(0) + command.nanoseconds;
    run.samples_passed = std::max(run.samples_passed, command.samples_passed);
  }
  const auto data_start = static_cast<uint32_t>(slots);
  take_headers(run, read_records({{0, data_start}}, 0));
  finish_run(
      plan, space, [&](const auto& ranges) { return read_records(ranges, data_start); }, run);
  run.info.fidelity.uncaptured = report.uncaptured;
  if (plan.checks_fidelity) run.info.fidelity.merge(compare_with_plain(id));
  return run;
}

/// Probes go into the shader as it was, so that its text and its counts stay the same.
void Session::set_uniforms_in(layer::ReplayPlan& plan, const ShaderEvents& batch) const {
  if (set_uniforms_.empty()) return;
  for (layer::Variant& variant : plan.variants) {
    const ShaderEvent& work = **std::ranges::find(
        batch, variant.pipeline, [](const ShaderEvent* each) { return each->pipeline.id; });
    for (layer::Swap& swap : variant.swaps) {
      const auto found = set_uniforms_.find(work.use_of(swap.stage)->module);
      if (found != set_uniforms_.end())
        swap.words = with_uniforms(spirv::Module(std::move(swap.words)), found->second);
    }
  }
}

Fidelity Session::compare_with_plain(uint32_t id) {
  Baseline& baseline = baseline_for(id);
  const auto compare_last = [&] {
    return compare(baseline.outputs, outputs(id, baseline.by_address));
  };
  Fidelity fidelity = compare_last();
  if (fidelity.identical) return fidelity;
  for (int i = 0; i < kDeterminismReplays && !baseline.deterministic; ++i) {
    replay(id, {}, "to see whether it differs from itself");
    if (!compare_last().identical) baseline.deterministic = false;
  }
  fidelity.deterministic = baseline.deterministic = baseline.deterministic.value_or(true);
  return fidelity;
}

}  // namespace shaderprobe
