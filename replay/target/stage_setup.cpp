// Turns a selection into the options and the header of one stage's probes.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "replay/error.h"
#include "replay/target/stage_setup.h"

namespace shaderprobe {
namespace {

/// A task shader decides how many mesh workgroups there are.
bool knows_threads(const ShaderEvent& work, Stage stage) {
  return !work.event.size_unknown && (stage != Stage::Mesh || !work.use_of(Stage::Task));
}

void pin(uint32_t Key::*part, KeyBox& box, uint32_t first, uint32_t count = 1) {
  box.low.*part = first;
  box.high.*part = first + count - 1;
}

void check_range(const char* what, uint32_t value, uint32_t first, uint64_t count,
                 const ShaderEvent& work) {
  if (value >= first && value - first < count) return;
  throw InputError(count == 0 ? fmt::format("event {} has no {} at all", work.event.id, what)
                              : fmt::format("event {} has no {} {}: they go from {} to {}",
                                            work.event.id, what, value, first, first + count - 1));
}

void select_pixels(KeyBox& box, const ShaderEvent& work, const Selection::Pixels& pixels) {
  const layer::Surface& surface = work.command.target;
  const uint64_t right = uint64_t{pixels.x} + pixels.width;
  const uint64_t bottom = uint64_t{pixels.y} + pixels.height;
  if (pixels.width == 0 || pixels.height == 0) throw InputError("the rectangle of pixels is empty");
  if (right > surface.width || bottom > surface.height) {
    throw InputError(fmt::format("pixel {},{} is outside the {}x{} target of event {}", right - 1,
                                 bottom - 1, surface.width, surface.height, work.event.id));
  }
  pin(&Key::x, box, pixels.x, pixels.width);
  pin(&Key::y, box, pixels.y, pixels.height);
}

/// Behind a geometry shader, gl_PrimitiveID is whatever that shader writes.
bool fragments_know_primitive(Target& target, const ShaderEvent& work) {
  return target.device().caps.geometry && !work.use_of(Stage::Mesh) &&
         (!work.use_of(Stage::Geometry) ||
          target.shader(work, Stage::Geometry)
              .behaviour()
              .built_in_outputs.contains(spv::BuiltIn::PrimitiveId));
}

void set_up_fragments(StageSetup& setup, Target& target, const ShaderEvent& work,
                      const Selection& selection, bool full_key) {
  ProbeOptions& options = setup.options;
  KeyBox& box = setup.header.box;
  const layer::Surface& surface = work.command.target;
  if (const std::optional<uint32_t> rows = target.flipped_rows(work, *setup.shader)) {
    options.may_flip_rows = true;
    setup.header.flipped_rows = *rows;
  }
  options.may_be_coarse = target.device().caps.shading_rates;
  if (selection.pixels) select_pixels(box, work, *selection.pixels);
  setup.can_read_primitive =
      (full_key || selection.primitive) && fragments_know_primitive(target, work);
  options.read_primitive =
      setup.can_read_primitive &&
      (selection.primitive || !target.quirks().primitive_id_changes_interpolation);
  if (selection.primitive && !options.read_primitive) {
    throw InputError(
        fmt::format("the fragments of event {} are not told their primitive", work.event.id));
  }
  options.read_layer = (full_key || selection.layer) && surface.view_mask == 0 &&
                       surface.layers > 1 && target.device().caps.geometry;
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

void select_vertices(KeyBox& box, const ShaderEvent& work, const Selection& selection) {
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

void select_threads(KeyBox& box, Target& target, const ShaderEvent& work, Stage stage,
                    const Selection& selection) {
  if (!selection.thread && !selection.workgroup) return;
  constexpr std::array kAxes = {&Key::x, &Key::y, &Key::z};
  const Selection::Id size = workgroup_size(target, work, stage);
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

void select_layer(KeyBox& box, const ShaderEvent& work, uint32_t layer) {
  const layer::Surface& surface = work.command.target;
  if (work.event.is_draw()) {
    check_range("layer", layer, 0,
                std::max<uint32_t>(surface.layers, std::bit_width(surface.view_mask)), work);
  }
  pin(&Key::z, box, layer);
}

ProbeOptions options_for(const layer::DeviceReport& device, const ShaderEvent& work,
                         const layer::ShaderUse& use) {
  const Stage stage = use.stage;
  const layer::Capabilities& caps = device.caps;
  if (stage == Stage::Fragment ? !caps.fragment_stores
                               : stage <= Stage::Geometry && !caps.vertex_stores) {
    throw ShaderRefused(fmt::format("{} cannot write to buffers from {} shaders, which probes need",
                                    device.name, name_of(stage)));
  }
  const bool by_address = work.pipeline.free_set == layer::kNoSet;
  if (by_address && !caps.addresses) {
    throw ShaderRefused(fmt::format(
        "the pipeline of event {} leaves no descriptor set free, and {} has no buffer addresses",
        work.event.id, device.name));
  }
  return {.entry = use.entry,
          .stage = stage,
          .set = by_address ? 0 : work.pipeline.free_set,
          .by_address = by_address,
          .int64_atomics = caps.int64_atomics,
          .subgroup_vote = (caps.vote_stages >> static_cast<uint32_t>(stage) & 1) != 0,
          // A ray's invocation may move to another subgroup at each call of a shader.
          .subgroup_ballot =
              (caps.ballot_stages >> static_cast<uint32_t>(stage) & 1) != 0 && !traces_rays(stage),
          .fine_derivatives = caps.fine_derivatives,
          .counts_mips = !caps.is_es,
          .driver_caps_loops = quirks_of(caps).caps_loops,
          .driver_sizes_arrays = quirks_of(caps).sizes_arrays_by_reads,
          .driver_recomputes_after_loops = quirks_of(caps).recomputes_after_loops};
}

}  // namespace

StageSetup set_up(Target& target, const ShaderEvent& work, const layer::ShaderUse& use,
                  const Selection& selection, bool full_key) {
  const Stage stage = use.stage;
  StageSetup setup{.work = &work,
                   .stage = stage,
                   .shader = &target.shader(use),
                   .options = options_for(target.device(), work, use)};
  if (traces_rays(stage)) setup.options.table_entry = work.index_of(use);
  setup.options.marked = selection.marked;
  if (selection.when) {
    setup.options.watched = selection.when->name;
    setup.header.ranges = selection.when->ranges;
  }
  KeyBox& box = setup.header.box;
  setup.options.read_view = work.command.target.view_mask != 0 && (full_key || selection.layer);
  if (stage == Stage::Fragment) set_up_fragments(setup, target, work, selection, full_key);
  if (stage == Stage::Vertex) select_vertices(box, work, selection);
  if (has_threads(stage)) select_threads(box, target, work, stage, selection);
  if (selection.primitive && takes_primitive(stage))
    pin(&Key::primitive, box, *selection.primitive);
  if (selection.layer && (stage >= Stage::Fragment || setup.options.read_view)) {
    select_layer(box, work, *selection.layer);
  }
  return setup;
}

std::string keep_early_tests(StageSetup& setup) {
  const ShaderEvent& work = *setup.work;
  const spirv::Behaviour& does = setup.shader->behaviour();
  // A shader that writes depth or memory runs for hidden fragments with or without probes.
  if (setup.stage != Stage::Fragment || !work.has_tests() || does.declares_early_tests ||
      does.writes_depth || does.has_side_effects) {
    return {};
  }
  const bool drops_samples =
      does.discards || does.writes_sample_mask || work.pipeline.alpha_to_coverage;
  if (drops_samples && work.tests_write()) {
    return "fragments that the depth or stencil test hides are included: the shader can discard "
           "and the draw writes depth or stencil, so the tests cannot be forced to run first";
  }
  // After early tests, samples are counted before the shader can drop them.
  if (drops_samples && work.command.is_counted) {
    return "fragments that the depth or stencil test hides are included: the shader can discard "
           "and the draw is in an occlusion query, so the tests cannot be forced to run first";
  }
  setup.options.early_tests = EarlyTests::Force;
  return {};
}

std::string warn_of_hidden_values(const StageSetup& setup) {
  const ShaderEvent& work = *setup.work;
  const spirv::Behaviour& does = setup.shader->behaviour();
  if (setup.stage != Stage::Fragment || !work.has_tests() || does.declares_early_tests ||
      (!does.writes_depth && !does.has_side_effects)) {
    return {};
  }
  return "fragments that the depth or stencil test hides are included: the shader writes depth "
         "or memory, so it runs before the tests";
}

Selection::Id workgroup_size(Target& target, const ShaderEvent& work, Stage stage) {
  if (traces_rays(stage)) return {1, 1, 1};
  const Shader& shader = target.shader(work, stage);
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

std::array<uint64_t, 2> grid_extent(Target& target, const ShaderEvent& work, Stage stage) {
  const Event& event = work.event;
  if (stage == Stage::Fragment) return {work.command.target.width, work.command.target.height};
  if (stage == Stage::Vertex) {
    return {event.indexed ? 1 : uint64_t{event.first_vertex} + event.vertices,
            uint64_t{event.first_instance} + event.instances};
  }
  if (!has_threads(stage) || !knows_threads(work, stage)) return {1, 1};
  const Selection::Id size = workgroup_size(target, work, stage);
  const auto side = [&](size_t axis) {
    return (uint64_t{event.first_group[axis]} + event.groups[axis]) * size[axis];
  };
  return {side(0), side(1)};
}

bool knows_extent(const ShaderEvent& work, Stage stage) {
  if (stage == Stage::Vertex) return !work.event.indexed && !work.event.size_unknown;
  return stage == Stage::Fragment || (has_threads(stage) && knows_threads(work, stage));
}

std::array<uint64_t, 2> guess_extent(Target& target, const ShaderEvent& work, Stage stage) {
  constexpr uint64_t kCells = 1U << 22;
  if (runs_per_primitive(stage)) return {kCells, 1};
  if (traces_rays(stage) || (has_threads(stage) && workgroup_size(target, work, stage)[1] > 1))
    return {4096, 2304};
  const Event& event = work.event;
  const uint64_t rows =
      stage == Stage::Vertex && !event.size_unknown
          ? std::max<uint64_t>(uint64_t{event.first_instance} + event.instances, 1)
          : 16;
  return {std::max<uint64_t>(kCells / rows, 1), rows};
}

}  // namespace shaderprobe
