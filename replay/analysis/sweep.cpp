#include "replay/analysis/sweep.h"

#include "instrument/passes/lines.h"

namespace shaderprobe {

InvocationId InvocationId::of(const StageSetup& setup, const Key& key) {
  const ProbeOptions& options = setup.options;
  return {setup.stage, key, options.read_primitive, options.read_layer || options.read_view,
          options.read_sample};
}

Selection InvocationId::selection() const {
  Selection found = selection_of(stage, key);
  if (has_primitive) found.primitive = key.primitive;
  if (has_layer) found.layer = key.z;
  if (has_sample) found.sample = key.sample;
  return found;
}

Sweep::Sweep(Session& session, std::optional<uint32_t> event, const Selection& selection,
             const Prepare& prepare)
    : session_(session), selection_(selection), prepare_(prepare) {
  if (event) {
    add(alone_.emplace(session.work(*event)));
  } else {
    for (const Work* work : probeable_works(session, skipped_)) {
      if (const auto refusal = refusal_of([&] { add(*work); }))
        add_skipped(skipped_, {{work->event.id, *refusal}});
    }
  }
  if (works_.empty() && skipped_.empty() && !problem_.empty()) throw InputError(problem_);
}

void Sweep::note(const InputError& error) {
  if (problem_.empty() || dynamic_cast<const MissingFile*>(&error) == nullptr)
    problem_ = error.what();
}

StageSetup Sweep::set_up_shader(const Work& work, const layer::ShaderUse& use) const {
  StageSetup setup = set_up(session_, work, use, selection_, true);
  // Lavapipe interpolates a rectangle otherwise once its fragments ask for their primitive.
  if (session_.device().can.is_cpu && !selection_.primitive) setup.options.read_primitive = false;
  return setup;
}

bool Sweep::prepare(StageSetup& setup) {
  const Shader* shader = setup.shader;
  if (refusals_.contains(shader)) throw ShaderRefused(refusals_[shader]);
  const auto [prepared, is_new] = prepared_.try_emplace(shader, false);
  if (!is_new) return prepared->second;
  if (alone_) return prepared->second = prepare_(setup);
  if (const auto refusal = refusal_of([&] { prepared_[shader] = prepare_(setup); }))
    throw ShaderRefused(refusals_[shader] = *refusal);
  return prepared->second;
}

void Sweep::add(const Work& work) {
  require_shaders(work);
  std::vector<Stage> stages;
  for (const layer::ShaderUse& use : work.pipeline.shaders) stages.push_back(use.stage);
  try {
    if (!alone_ && !selection_.stages.empty()) {
      std::erase_if(stages,
                    [&](Stage stage) { return std::ranges::count(selection_.stages, stage) == 0; });
      Selection narrowed = selection_;
      narrowed.stages = stages;
      if (stages.empty()) throw InputError("no event has a shader of that stage");
      stages_for(session_, work, narrowed);
    } else if (selection_.narrows() || !selection_.stages.empty()) {
      stages = stages_for(session_, work, selection_);
    }
  } catch (const UnreadableShader&) {
    throw;
  } catch (const InputError& error) {
    if (problem_.empty()) note(error);
    return;
  }
  for (const layer::ShaderUse* use : work.distinct_shaders()) {
    if (std::ranges::count(stages, use->stage) == 0) continue;
    try {
      StageSetup setup = set_up_shader(work, *use);
      const std::optional<std::string> warning = keep_early_tests(setup, work);
      if (!prepare(setup)) continue;
      add_warnings(warnings_, {warning.value_or(""), warn_of_hidden_values(setup, work)});
      shaders_[work.event.id].push_back(*use);
    } catch (const UnreadableShader& error) {
      throw UnreadableShader("event " + std::to_string(work.event.id) + ": " + error.what());
    } catch (const InputError& error) {
      note(error);
    }
  }
  if (shaders_.contains(work.event.id)) works_.push_back(&work);
}

void Sweep::for_each_batch(const WorkList& works,
                           const std::function<void(const WorkList&)>& probe) {
  WorkList left;
  std::ranges::copy_if(works, std::back_inserter(left), [&](const Work* work) {
    return !std::ranges::binary_search(skipped_, work->event.id, {}, &Skipped::event);
  });
  shaderprobe::for_each_batch(session_, left, alone_ ? nullptr : &skipped_, probe);
}

void note_shown(Provenance& about, const std::vector<InvocationId>& shown) {
  if (!about.event || shown.empty()) return;
  std::vector<PixelBox> pixels;
  for (const InvocationId& id : shown) {
    if (id.stage != Stage::Fragment) return;
    pixels.push_back({id.key.x, id.key.y});
  }
  about.fidelity.note_shown(pixels);
}

std::vector<StageSetup> Sweep::setups(const Work& work) const {
  std::vector<StageSetup> all;
  for (const layer::ShaderUse& use : shaders_.at(work.event.id))
    keep_early_tests(all.emplace_back(set_up_shader(work, use)), work);
  return all;
}

}  // namespace shaderprobe
