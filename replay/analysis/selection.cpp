#include "replay/analysis/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace shaderprobe {
namespace {

bool takes_primitive(Stage stage) {
  return runs_per_primitive(stage) || stage == Stage::Fragment;
}

void check_selector(bool given, const char* option, const Work& work,
                    const std::vector<Stage>& stages, bool (*fits)(Stage)) {
  if (!given || std::ranges::any_of(stages, fits)) return;
  std::vector<std::string_view> names(stages.size());
  std::ranges::transform(stages, names.begin(), [](Stage stage) { return name_of(stage); });
  throw InputError(fmt::format("{} does not fit the {} stage of event {}", option,
                               fmt::join(names, " or "), work.event.id));
}

void check_kind(const Work& work, const Selection& selection) {
  const Event& event = work.event;
  const bool by_thread = selection.thread || selection.workgroup;
  const bool by_part = selection.pixels || selection.vertex || selection.instance ||
                       selection.primitive || selection.sample;
  if (event.traces_rays() && (by_part || selection.workgroup)) {
    throw InputError(
        fmt::format("event {} traces rays; select a launch id with --thread", event.id));
  }
  if (event.is_draw() ? by_thread && !work.use_of(Stage::Mesh) : by_part) {
    throw InputError(fmt::format(
        "event {} is a {}; select with {}", event.id, event.kind,
        event.is_draw() ? "--pixel, --vertex or --primitive" : "--thread or --workgroup"));
  }
}

/// A task shader decides how many mesh workgroups there are.
bool knows_threads(const Work& work, Stage stage) {
  return !work.event.size_unknown && (stage != Stage::Mesh || !work.use_of(Stage::Task));
}

void pin(uint32_t Key::*part, KeyBox& box, uint32_t first, uint32_t count = 1) {
  box.low.*part = first;
  box.high.*part = first + count - 1;
}

void check_range(const char* what, uint32_t value, uint32_t first, uint64_t count,
                 const Work& work) {
  if (value >= first && value - first < count) return;
  throw InputError(count == 0 ? fmt::format("event {} has no {} at all", work.event.id, what)
                              : fmt::format("event {} has no {} {}: they go from {} to {}",
                                            work.event.id, what, value, first, first + count - 1));
}

void select_pixels(KeyBox& box, const Work& work, const Selection::Pixels& pixels) {
  const layer::Target& target = work.command.target;
  const uint64_t right = uint64_t{pixels.x} + pixels.width;
  const uint64_t bottom = uint64_t{pixels.y} + pixels.height;
  if (pixels.width == 0 || pixels.height == 0) throw InputError("the rectangle of pixels is empty");
  if (right > target.width || bottom > target.height) {
    throw InputError(fmt::format("pixel {},{} is outside the {}x{} target of event {}", right - 1,
                                 bottom - 1, target.width, target.height, work.event.id));
  }
  pin(&Key::x, box, pixels.x, pixels.width);
  pin(&Key::y, box, pixels.y, pixels.height);
}

/// Behind a geometry shader, gl_PrimitiveID is whatever that shader writes.
bool fragments_know_primitive(ProbeHost& session, const Work& work) {
  return session.device().can.geometry && !work.use_of(Stage::Mesh) &&
         (!work.use_of(Stage::Geometry) ||
          session.shader(work, Stage::Geometry)
              .behaviour()
              .built_in_outputs.contains(spv::BuiltIn::PrimitiveId));
}

void set_up_fragments(StageSetup& setup, ProbeHost& session, const Work& work,
                      const Selection& selection, bool full_key) {
  ProbeOptions& options = setup.options;
  KeyBox& box = setup.header.box;
  const layer::Target& target = work.command.target;
  if (const std::optional<uint32_t> rows = session.flipped_rows(work, *setup.shader)) {
    options.may_flip_rows = true;
    setup.header.flipped_rows = *rows;
  }
  if (selection.pixels) select_pixels(box, work, *selection.pixels);
  options.read_primitive =
      (full_key || selection.primitive) && fragments_know_primitive(session, work);
  if (selection.primitive && !options.read_primitive) {
    throw InputError(
        fmt::format("the fragments of event {} are not told their primitive", work.event.id));
  }
  options.read_layer = (full_key || selection.layer) && target.view_mask == 0 &&
                       target.layers > 1 && session.device().can.geometry;
  // Reading gl_SampleID would make a shader that runs once for each pixel run for each sample.
  options.read_sample = (full_key || selection.sample) && work.pipeline.samples > 1 &&
                        (work.pipeline.sample_shading || setup.shader->behaviour().runs_per_sample);
  if (!selection.sample) return;
  check_range("sample", *selection.sample, 0, work.pipeline.samples, work);
  if (work.pipeline.samples > 1 && !options.read_sample) {
    throw InputError(
        fmt::format("event {} is shaded for each pixel, not for each sample", work.event.id));
  }
  pin(&Key::sample, box, *selection.sample);
}

void select_vertices(KeyBox& box, const Work& work, const Selection& selection) {
  const Event& event = work.event;
  if (selection.vertex) {
    if (!event.indexed && !event.size_unknown)
      check_range("vertex", *selection.vertex, event.first_vertex, event.vertices, work);
    pin(&Key::x, box, *selection.vertex);
  }
  if (!selection.vertex && !selection.instance) return;
  const uint32_t instance = selection.instance.value_or(event.first_instance);
  if (!event.size_unknown)
    check_range("instance", instance, event.first_instance, event.instances, work);
  pin(&Key::y, box, instance);
}

void select_threads(KeyBox& box, ProbeHost& session, const Work& work, Stage stage,
                    const Selection& selection) {
  if (!selection.thread && !selection.workgroup) return;
  constexpr std::array kAxes = {&Key::x, &Key::y, &Key::z};
  const Selection::Id size = workgroup_size(session, work, stage);
  const Event& event = work.event;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t id = (selection.workgroup ? *selection.workgroup : *selection.thread)[axis];
    const uint32_t threads = selection.workgroup ? size[axis] : 1;
    const uint32_t per_group = size[axis] / threads;
    const std::string name =
        fmt::format("{} with {} =", selection.workgroup ? "workgroup" : "thread", "xyz"[axis]);
    if (knows_threads(work, stage)) {
      check_range(name.c_str(), id, event.first_group[axis] * per_group,
                  uint64_t{event.groups[axis]} * per_group, work);
    }
    pin(kAxes[axis], box, id * threads, threads);
  }
}

void select_layer(KeyBox& box, const Work& work, uint32_t layer) {
  const layer::Target& target = work.command.target;
  if (work.event.is_draw()) {
    check_range("layer", layer, 0,
                std::max<uint32_t>(target.layers, std::bit_width(target.view_mask)), work);
  }
  pin(&Key::z, box, layer);
}

ProbeOptions options_for(const layer::DeviceReport& device, const Work& work,
                         const layer::ShaderUse& use) {
  const Stage stage = use.stage;
  const layer::Capabilities& can = device.can;
  if (stage == Stage::Fragment ? !can.fragment_stores
                               : stage <= Stage::Geometry && !can.vertex_stores) {
    throw ReplayError(fmt::format("{} cannot write to buffers from {} shaders, which probes need",
                                  device.name, name_of(stage)));
  }
  const bool by_address = work.pipeline.free_set == layer::kNoSet;
  if (by_address && !can.addresses) {
    throw ReplayError(fmt::format(
        "the pipeline of event {} leaves no descriptor set free, and {} has no buffer addresses",
        work.event.id, device.name));
  }
  return {.entry = use.entry,
          .stage = stage,
          .set = by_address ? 0 : work.pipeline.free_set,
          .by_address = by_address,
          .int64_atomics = can.int64_atomics,
          .subgroup_vote = (can.vote_stages >> static_cast<uint32_t>(stage) & 1) != 0};
}

}  // namespace

Selection selection_of(Stage stage, const Key& key) {
  if (stage == Stage::Fragment) return {.pixels = Selection::Pixels{key.x, key.y}};
  if (stage == Stage::Vertex) return {.vertex = key.x, .instance = key.y};
  if (stage == Stage::Compute) return {.thread = Selection::Id{key.x, key.y, key.z}};
  if (has_threads(stage)) return {.thread = Selection::Id{key.x, key.y, key.z}, .stages = {stage}};
  return {.primitive = key.primitive, .stages = {stage}};
}

std::vector<Stage> implied_stages(const Work& work, const Selection& selection) {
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

std::vector<Stage> stages_for(ProbeHost& session, const Work& work, const Selection& selection) {
  if (work.pipeline.shaders.empty())
    throw InputError(fmt::format("event {} has no shaders", work.event.id));
  check_kind(work, selection);
  std::vector<Stage> stages =
      selection.stages.empty() ? implied_stages(work, selection) : selection.stages;
  std::ranges::sort(stages);
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
  for (const Stage stage : stages) session.shader(work, stage);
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

StageSetup set_up(ProbeHost& session, const Work& work, Stage stage, const Selection& selection,
                  bool full_key) {
  session.shader(work, stage);
  return set_up(session, work, *work.use_of(stage), selection, full_key);
}

StageSetup set_up(ProbeHost& session, const Work& work, const layer::ShaderUse& use,
                  const Selection& selection, bool full_key) {
  const Stage stage = use.stage;
  StageSetup setup{stage, &session.shader(use), options_for(session.device(), work, use)};
  setup.options.marked = selection.marked;
  if (selection.when) {
    setup.options.watched = selection.when->name;
    setup.header.ranges = selection.when->ranges;
  }
  KeyBox& box = setup.header.box;
  setup.options.read_view = work.command.target.view_mask != 0 && (full_key || selection.layer);
  if (stage == Stage::Fragment) set_up_fragments(setup, session, work, selection, full_key);
  if (stage == Stage::Vertex) select_vertices(box, work, selection);
  if (has_threads(stage)) select_threads(box, session, work, stage, selection);
  if (selection.primitive && takes_primitive(stage))
    pin(&Key::primitive, box, *selection.primitive);
  if (selection.layer && (stage >= Stage::Fragment || setup.options.read_view)) {
    select_layer(box, work, *selection.layer);
  }
  return setup;
}

std::optional<std::string> keep_early_tests(StageSetup& setup, const Work& work) {
  const spirv::Behaviour& does = setup.shader->behaviour();
  // A shader that writes depth or memory runs for hidden fragments with or without probes.
  if (setup.stage != Stage::Fragment || !work.has_tests() || does.declares_early_tests ||
      does.writes_depth || does.has_side_effects) {
    return std::nullopt;
  }
  const bool drops_samples =
      does.discards || does.writes_sample_mask || work.pipeline.alpha_to_coverage;
  if (drops_samples && work.tests_write()) {
    return "fragments that the depth or stencil test hides are included: the shader can discard "
           "and the draw writes depth or stencil, so the tests cannot be forced to run first";
  }
  setup.options.early_tests = EarlyTests::Force;
  return std::nullopt;
}

Selection::Id workgroup_size(ProbeHost& session, const Work& work, Stage stage) {
  if (traces_rays(stage)) return {1, 1, 1};
  const Shader& shader = session.shader(work, stage);
  spirv::Specialisation values;
  for (const layer::Specialised& constant : work.use_of(stage)->constants) {
    values[static_cast<uint32_t>(constant.id)] = constant.bits;
  }
  const auto size = spirv::workgroup_size(shader.module(), shader.entry(), values);
  if (!size || std::ranges::count(*size, 0U) != 0) {
    throw InputError(fmt::format("cannot work out the workgroup size of event {}", work.event.id));
  }
  return *size;
}

std::array<uint64_t, 2> grid_extent(ProbeHost& session, const Work& work, Stage stage) {
  const Event& event = work.event;
  if (stage == Stage::Fragment) return {work.command.target.width, work.command.target.height};
  if (stage == Stage::Vertex) {
    return {event.indexed ? 1 : uint64_t{event.first_vertex} + event.vertices,
            uint64_t{event.first_instance} + event.instances};
  }
  if (!has_threads(stage) || !knows_threads(work, stage)) return {1, 1};
  const Selection::Id size = workgroup_size(session, work, stage);
  const auto side = [&](size_t axis) {
    return (uint64_t{event.first_group[axis]} + event.groups[axis]) * size[axis];
  };
  return {side(0), side(1)};
}

bool knows_extent(const Work& work, Stage stage) {
  if (stage == Stage::Vertex) return !work.event.indexed && !work.event.size_unknown;
  return stage == Stage::Fragment || (has_threads(stage) && knows_threads(work, stage));
}

std::string explain_no_match(uint32_t event, const Selection& selection) {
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
  return fmt::format("no invocation of event {} matches the selection", event);
}

void for_each_batch(Session& session, const std::vector<const Work*>& works,
                    const std::function<void(const std::vector<const Work*>&)>& probe) {
  for (const std::vector<const Work*>& batch : session.batches(works)) {
    if (batch.size() > 1) {
      probe(batch);
      continue;
    }
    // Alone, RenderDoc may replay an event with its own copy of the pipeline.
    const Work alone = session.work(batch[0]->event.id);
    probe({&alone});
  }
}

void add_warnings(std::vector<std::string>& to, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (!warning.empty() && std::ranges::count(to, warning) == 0) to.push_back(warning);
  }
}

}  // namespace shaderprobe
