#include "replay/live/probed_pipelines.h"

#include <fmt/format.h>

#include <algorithm>

#include "instrument/passes/lines.h"

namespace shaderprobe::live {
namespace {

/// The part of a selection that shapes the probes. The rest is data in their headers.
Selection built_in_part(const Selection& selection) {
  const auto any = [](std::optional<uint32_t> given) {
    return given ? std::optional(0U) : std::nullopt;
  };
  return {.primitive = any(selection.primitive),
          .sample = any(selection.sample),
          .layer = any(selection.layer),
          .when = selection.when,
          .marked = selection.marked};
}

bool has(const std::vector<Stage>& stages, Stage stage) {
  return std::ranges::count(stages, stage) != 0;
}

bool is_missing_file(const std::exception_ptr& problem) {
  try {
    std::rethrow_exception(problem);
  } catch (const std::exception& error) {
    return dynamic_cast<const MissingFile*>(&error) != nullptr;
  }
}

}  // namespace

bool ProbedPipelines::is_any_stage() const {
  return plan_.all_stages && plan_.selection.stages.empty() && !plan_.selection.narrows();
}

bool ProbedPipelines::may_write_layer(const Work& work) {
  return std::ranges::any_of(work.pipeline.shaders, [&](const layer::ShaderUse& use) {
    return host_.shader(use).behaviour().built_in_outputs.contains(spv::BuiltIn::Layer);
  });
}

layer::Words ProbedPipelines::instrument(const Work& work, const layer::ShaderUse& use,
                                         Made& made) {
  Work guess = work;
  if (use.stage == Stage::Fragment && may_write_layer(work)) guess.command.target.layers = 2;
  StageSetup setup = set_up(host_, guess, use, built_in_part(plan_.selection), plan_.full_key);
  // Lavapipe interpolates a rectangle otherwise once its fragments ask for their primitive.
  if (host_.device().can.is_cpu && !plan_.selection.primitive) setup.options.read_primitive = false;
  if (plan_.keeps_early_tests) made.warning = keep_early_tests(setup, guess).value_or("");
  if (!traces_rays(use.stage)) setup.options.table_entry = header_offset(use.stage) / kHeaderWords;
  layer::Words words = plan_.instrument(setup);
  if (!words.empty()) made.options = setup.options;
  return words;
}

std::vector<layer::Swap> ProbedPipelines::add(uint32_t device, const layer::NewVariant& variant) {
  if (!plan_.instrument) return {};
  const Work work{.command = variant.command, .pipeline = variant.report};
  const std::vector<Stage> stages = plan_.selection.stages.empty()
                                        ? implied_stages(work, plan_.selection)
                                        : plan_.selection.stages;
  std::vector<layer::Swap> probed;
  for (const layer::ShaderUse* use : work.distinct_shaders()) {
    if (!is_any_stage() && !has(stages, use->stage)) continue;
    Made& made = made_[key_of(device, work, *use)];
    // A problem matters only if the frame turns out to use the pipeline.
    try {
      if (layer::Words words = instrument(work, *use, made); !words.empty())
        probed.push_back({use->stage, std::move(words), work.index_of(*use)});
    } catch (const std::runtime_error&) {
      made.problem = std::current_exception();
    }
  }
  return probed;
}

std::vector<Stage> ProbedPipelines::stages_of(const Work& work) {
  Selection selection = plan_.selection;
  if (!plan_.is_single() && !selection.stages.empty()) {
    std::erase_if(selection.stages, [&](Stage stage) { return work.use_of(stage) == nullptr; });
    if (selection.stages.empty()) throw InputError("no event has a shader of that stage");
  }
  if (!is_any_stage()) return stages_for(host_, work, selection);
  for (const layer::ShaderUse& use : work.pipeline.shaders) selection.stages.push_back(use.stage);
  return selection.stages;
}

std::vector<StageSetup> ProbedPipelines::probes_of(uint32_t device, const Work& work,
                                                   std::vector<std::string>& warnings) {
  const std::vector<Stage> stages = stages_of(work);
  std::vector<StageSetup> probes;
  std::exception_ptr problem;
  std::set<const Shader*> seen;
  for (const layer::ShaderUse& use : work.pipeline.shaders) {
    if (!has(stages, use.stage)) continue;
    StageSetup setup = set_up(host_, work, use, plan_.selection, plan_.full_key);
    const Made& made = made_[key_of(device, work, use)];
    if (made.problem) {
      if (!problem || !is_missing_file(made.problem)) problem = made.problem;
      try {
        std::rethrow_exception(made.problem);
      } catch (const UnreadableShader&) {
        throw;
      } catch (const InputError&) {
        // The variable or the line is another shader's. Any other problem goes on up.
      }
    }
    if (!made.options || !seen.insert(setup.shader).second) continue;
    setup.options = *made.options;
    if (work.has_tests()) add_warnings(warnings, {made.warning});
    probes.push_back(setup);
  }
  if (probes.empty() && problem) std::rethrow_exception(problem);
  return probes;
}

uint32_t ProbedPipelines::table_entries(uint32_t device, const Work& work) const {
  uint32_t entries = 0;
  for (const layer::ShaderUse& use : work.pipeline.shaders) {
    const auto made = made_.find(key_of(device, work, use));
    if (made != made_.end() && made->second.options)
      entries = std::max(entries, *made->second.options->table_entry + 1);
  }
  return entries;
}

}  // namespace shaderprobe::live
