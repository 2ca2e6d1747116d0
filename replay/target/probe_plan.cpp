#include "replay/target/probe_plan.h"

#include <algorithm>
#include <set>

#include "instrument/passes/lines.h"

namespace shaderprobe {
namespace {

std::vector<Stage> stages_of(Target& target, const ProbePlan& plan, const ShaderEvent& work,
                             Selection selection) {
  std::vector<Stage>& stages = selection.stages;
  if (plan.stages == Stages::Single) return {single_stage_for(target, work, selection)};
  if (plan.stages == Stages::All && stages.empty() && !selection.narrows()) {
    for (const layer::ShaderUse& use : work.pipeline.shaders) stages.push_back(use.stage);
  } else if (!plan.events.single() && !stages.empty()) {
    std::erase_if(stages, [&](Stage stage) { return work.use_of(stage) == nullptr; });
    if (stages.empty()) throw WrongKindOfEvent("no event has a shader of that stage");
  }
  return stages_for(target, work, selection);
}

}  // namespace

ProbedRun probe_event(Target& target, const ProbePlan& plan) {
  ProbedRun only;
  Provenance info = target.probe(plan, [&](ProbedRun& run) { only = std::move(run); });
  only.info = std::move(info);
  return only;
}

std::vector<StageSetup> set_up_event(Target& target, const ProbePlan& plan, const ShaderEvent& work,
                                     const std::function<bool(StageSetup&)>& instrument) {
  require_shaders(work);
  const Selection selection = !plan.selects || plan.selects(work)
                                  ? plan.selection
                                  : Selection{.stages = plan.selection.stages};
  const std::vector<Stage> stages = stages_of(target, plan, work, selection);
  std::vector<StageSetup> setups;
  Misfit misfit;
  for (const layer::ShaderUse* use : work.distinct_shaders()) {
    if (std::ranges::count(stages, use->stage) == 0) continue;
    try {
      StageSetup setup = set_up(target, work, *use, selection, plan.shows_values);
      if (plan.keeps_early_tests) setup.warning = keep_early_tests(setup);
      if (instrument(setup)) setups.push_back(std::move(setup));
    } catch (const UnreadableShader&) {
      throw;
    } catch (const InputError& error) {
      // The variable or the line may be another shader's.
      if (plan.stages != Stages::All && !traces_rays(use->stage)) throw;
      misfit.note(error);
    }
  }
  if (setups.empty()) misfit.throw_if_any();
  return setups;
}

void arm_event(const ProbePlan& plan, std::vector<StageSetup> stages, RecordSpace& space,
               ProbedRun& run) {
  for (size_t i = 0; i < stages.size(); ++i)
    stages[i].index = static_cast<uint32_t>(run.stages.size() + i);
  if (plan.arm) plan.arm(stages, space);
  run.works.push_back(stages.at(0).work);
  std::ranges::move(stages, std::back_inserter(run.stages));
}

void finish_run(const ProbePlan& plan, const RecordSpace& space, const RecordReader& read,
                ProbedRun& run) {
  std::set<WordRange> used;
  std::set<uint32_t> cut;
  for (const StageSetup& setup : run.stages) {
    const bool may_hide_values = plan.shows_values && plan.keeps_early_tests;
    add_warnings(run.info.warnings,
                 {setup.warning, may_hide_values ? warn_of_hidden_values(setup) : ""});
    if (setup.header.loops_cut != 0) cut.insert(setup.work->event.id);
    if (plan.used) std::ranges::copy(plan.used(setup, read), std::inserter(used, used.end()));
  }
  run.info.fidelity.cut_events = {cut.begin(), cut.end()};
  run.records = read(plan.used ? std::vector(used.begin(), used.end()) : space.allocated);
}

void Misfit::note(const InputError& error) {
  const bool says_little = dynamic_cast<const MissingFile*>(&error) != nullptr ||
                           dynamic_cast<const WrongKindOfEvent*>(&error) != nullptr;
  if (!error_ || !says_little) error_ = std::current_exception();
}

void try_event(const ShaderEvent& work, Provenance& info, Misfit& misfit,
               const std::function<void()>& action) {
  if (info.event) return action();
  try {
    action();
  } catch (const UnreadableShader& error) {
    info.skip(work.event.id, error.what());
  } catch (const ShaderRefused& error) {
    info.skip(work.event.id, error.what());
  } catch (const InputError& error) {
    misfit.note(error);
  }
}

}  // namespace shaderprobe
