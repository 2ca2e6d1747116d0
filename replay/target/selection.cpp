#include "replay/target/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace shaderprobe {
namespace {

void check_selector(bool given, const char* option, const ShaderEvent& work,
                    const std::vector<Stage>& stages, bool (*fits)(Stage)) {
  if (!given || std::ranges::any_of(stages, fits)) return;
  std::vector<std::string_view> names(stages.size());
  std::ranges::transform(stages, names.begin(), [](Stage stage) { return name_of(stage); });
  throw WrongKindOfEvent(fmt::format("{} does not fit the {} stage of event {}", option,
                                     fmt::join(names, " or "), work.event.id));
}

void check_kind(const ShaderEvent& work, const Selection& selection) {
  const Event& event = work.event;
  const bool by_thread = selection.thread || selection.workgroup;
  const bool by_part = selection.pixels || selection.vertex || selection.instance ||
                       selection.primitive || selection.sample;
  if (selection.thread && selection.layer && (*selection.thread)[2] != *selection.layer)
    throw WrongKindOfEvent("--layer is the z of a thread, and --thread gives another");
  if (event.traces_rays() && (by_part || selection.workgroup)) {
    throw WrongKindOfEvent(
        fmt::format("event {} traces rays; select a launch id with --thread", event.id));
  }
  if (event.is_draw() ? by_thread && !work.use_of(Stage::Mesh) : by_part) {
    throw WrongKindOfEvent(fmt::format(
        "event {} is a {}; select with {}", event.id, event.kind,
        event.is_draw() ? "--pixel, --vertex or --primitive" : "--thread or --workgroup"));
  }
}

}  // namespace

Selection selection_of(Stage stage, const Key& key) {
  if (stage == Stage::Fragment) return {.pixels = Selection::Pixels{key.x, key.y}};
  if (stage == Stage::Vertex) return {.vertex = key.x, .instance = key.y};
  if (stage == Stage::Compute) return {.thread = Selection::Id{key.x, key.y, key.z}};
  if (has_threads(stage)) return {.thread = Selection::Id{key.x, key.y, key.z}, .stages = {stage}};
  return {.primitive = key.primitive, .stages = {stage}};
}

std::vector<Stage> implied_stages(const ShaderEvent& work, const Selection& selection) {
  std::vector<Stage> stages;
  for (const layer::ShaderUse& use : work.pipeline.shaders) {
    if (traces_rays(use.stage)) stages.push_back(use.stage);
  }
  if (!stages.empty()) return stages;
  if (selection.vertex || selection.instance) stages.push_back(Stage::Vertex);
  if (selection.pixels || selection.sample) stages.push_back(Stage::Fragment);
  if (selection.thread || selection.workgroup)
    stages.push_back(work.use_of(Stage::Mesh) ? Stage::Mesh : Stage::Compute);
  if (selection.primitive && !selection.pixels) {
    stages.push_back(work.use_of(Stage::Geometry)      ? Stage::Geometry
                     : work.use_of(Stage::TessControl) ? Stage::TessControl
                                                       : Stage::Fragment);
  }
  // The last stage: fragment or compute, unless a draw writes only depth.
  if (stages.empty() && !work.pipeline.shaders.empty())
    stages.push_back(work.pipeline.shaders.back().stage);
  return stages;
}

std::vector<Stage> stages_for(Target& target, const ShaderEvent& work, const Selection& selection) {
  require_shaders(work);
  check_kind(work, selection);
  std::vector<Stage> stages =
      selection.stages.empty() ? implied_stages(work, selection) : selection.stages;
  std::ranges::sort(stages);
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
  for (const Stage stage : stages) target.shader(work, stage);
  const auto is_fragment = [](Stage stage) { return stage == Stage::Fragment; };
  const auto is_vertex = [](Stage stage) { return stage == Stage::Vertex; };
  check_selector(selection.pixels.has_value(), "--pixel", work, stages, is_fragment);
  check_selector(selection.sample.has_value(), "--sample", work, stages, is_fragment);
  check_selector(selection.vertex.has_value(), "--vertex", work, stages, is_vertex);
  check_selector(selection.instance.has_value(), "--instance", work, stages, is_vertex);
  check_selector(selection.primitive.has_value(), "--primitive", work, stages, takes_primitive);
  check_selector(selection.thread.has_value(), "--thread", work, stages, has_threads);
  check_selector(selection.workgroup.has_value(), "--workgroup", work, stages, has_workgroups);
  return stages;
}

Stage single_stage_for(Target& target, const ShaderEvent& work, const Selection& selection) {
  const std::vector<Stage> stages = stages_for(target, work, selection);
  const Stage stage = work.event.traces_rays() ? stages.front() : stages.back();
  if (std::ranges::count(work.distinct_shaders(), stage, &layer::ShaderUse::stage) > 1) {
    throw InputError(fmt::format("event {} has several {} shaders, and this shows only one",
                                 work.event.id, name_of(stage)));
  }
  return stage;
}

std::string explain_no_match(std::optional<uint32_t> id, const Selection& selection) {
  if (!id) return "no invocation of the frame matches the selection";
  const uint32_t event = *id;
  if (selection.when)
    return fmt::format("no selected invocation of event {} meets the condition on {}", event,
                       selection.when->name);
  if (selection.marked)
    return fmt::format("no selected invocation of event {} switches recording on", event);
  if (const auto& pixels = selection.pixels; pixels && !selection.primitive) {
    return pixels->width * pixels->height == 1
               ? fmt::format("event {} does not cover pixel {},{}", event, pixels->x, pixels->y)
               : fmt::format("event {} covers none of those pixels", event);
  }
  return fmt::format("no invocation of event {} matches the selection{}", event,
                     selection.vertex ? "; in an indexed draw a vertex is an index plus the vertex "
                                        "offset, and `--stage vertex --instance N` lists them"
                                      : "");
}

}  // namespace shaderprobe
