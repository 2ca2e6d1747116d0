#include "replay/live/probed_pipelines.h"

#include <fmt/format.h>

#include <algorithm>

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

/// A shader's index in its pipeline's list.
uint32_t index_of(const StageSetup& setup) {
  const ShaderEvent& work = *setup.work;
  return traces_rays(setup.stage) ? *setup.options.table_entry
                                  : work.index_of(*work.use_of(setup.stage));
}

}  // namespace

std::optional<StageSetup> ProbedPipelines::instrument(ShaderEvent work, uint32_t index) {
  const layer::ShaderUse& use = work.pipeline.shaders[index];
  const auto writes_layer = [&](const layer::ShaderUse& other) {
    return target_.shader(other).behaviour().built_in_outputs.contains(spv::BuiltIn::Layer);
  };
  if (use.stage == Stage::Fragment && std::ranges::any_of(work.pipeline.shaders, writes_layer))
    work.command.target.layers = 2;
  StageSetup setup = set_up(target_, work, use, built_in_part(plan_.selection), plan_.shows_values);
  if (plan_.keeps_early_tests) setup.warning = keep_early_tests(setup);
  if (!traces_rays(use.stage)) setup.options.table_entry = header_offset(use.stage) / kHeaderWords;
  if (!plan_.instrument(setup)) return std::nullopt;
  setup.work = nullptr;
  return setup;
}

std::vector<layer::Swap> ProbedPipelines::add(uint32_t device, const layer::NewVariant& variant) {
  if (!plan_.instrument) return {};
  const ShaderEvent work{.command = variant.command, .pipeline = variant.report};
  const Selection& selection = plan_.selection;
  const bool is_any_stage =
      plan_.stages == Stages::All && selection.stages.empty() && !selection.narrows();
  const std::vector<Stage> stages =
      selection.stages.empty() ? implied_stages(work, selection) : selection.stages;
  std::vector<layer::Swap> probed;
  for (const layer::ShaderUse* use : work.distinct_shaders()) {
    if (!is_any_stage && std::ranges::count(stages, use->stage) == 0) continue;
    const uint32_t index = work.index_of(*use);
    Made& made = made_[{device, work.pipeline.id}][index];
    // A problem matters only if the frame turns out to use the pipeline.
    try {
      made.setup = instrument(work, index);
      if (made.setup) probed.push_back({use->stage, *made.setup->words, index});
    } catch (const Error&) {
      made.problem = std::current_exception();
    }
  }
  return probed;
}

std::vector<StageSetup> ProbedPipelines::stages_of(uint32_t device, const ShaderEvent& work) {
  return set_up_event(target_, plan_, work, [&](StageSetup& setup) {
    const Made& made = made_[{device, work.pipeline.id}][index_of(setup)];
    if (made.problem) std::rethrow_exception(made.problem);
    if (!made.setup) return false;
    const StageHeader header = setup.header;
    setup = *made.setup;
    setup.work = &work;
    setup.header = header;
    if (!work.has_tests()) setup.warning.clear();
    return true;
  });
}

uint32_t ProbedPipelines::table_entries(uint32_t device, const ShaderEvent& work) const {
  uint32_t entries = 0;
  for (const auto& [index, made] : made_.at({device, work.pipeline.id})) {
    if (made.setup) entries = std::max(entries, *made.setup->options.table_entry + 1);
  }
  return entries;
}

}  // namespace shaderprobe::live
