#include "replay/analysis/lane_counts.h"

#include <algorithm>

namespace shaderprobe {
namespace {

/// Of each kind. Every one takes a register all through the shader.
constexpr size_t kWatchedLines = 8;
/// Fewer invocations may well agree by chance.
constexpr uint64_t kFewestInvocations = 64;

std::vector<WatchedLine> lines_to_watch(const ShaderProfile& profile) {
  std::vector<WatchedLine> watched;
  for (const bool of_reads : {true, false}) {
    const auto cost = [&](const LineCost& line) {
      return of_reads ? line.texture_reads + line.buffer_reads : line.cost.instructions;
    };
    const uint64_t least =
        std::max(kFewestInvocations,
                 of_reads ? profile.invocations / 4 : profile.tree[0].total.instructions / 50);
    std::vector<LineCost> lines = profile.lines;
    std::erase_if(lines, [&](const LineCost& line) { return cost(line) < least; });
    std::ranges::stable_sort(lines, std::greater(), cost);
    for (size_t i = 0; i < std::min(kWatchedLines, lines.size()); ++i)
      watched.push_back({lines[i].location, of_reads});
  }
  std::ranges::sort(watched);
  return watched;
}

/// Layers, views and samples all run at one pixel without being drawn over each other.
bool runs_once_per_pixel(const StageSetup& setup) {
  const ShaderEvent& work = *setup.work;
  const bool per_sample = work.pipeline.sample_shading || setup.shader->behaviour().runs_per_sample;
  return setup.stage == Stage::Fragment && work.command.target.layers <= 1 &&
         work.command.target.view_mask == 0 && (work.pipeline.samples == 1 || !per_sample);
}

}  // namespace

ProbePlan plan_for_shader(const StageSetup& counted,
                          const std::function<void(StageSetup&)>& instrument) {
  return {.events = EventRange::of(counted.work->event.id),
          .selection = {.stages = {counted.stage}},
          .record_words = 1U << 25,
          .checks_fidelity = false,
          .instrument = [shader = counted.shader, instrument](StageSetup& setup) {
            if (setup.shader == shader) instrument(setup);
            return setup.shader == shader;
          }};
}

LaneCounts count_lanes(Target& target, const StageSetup& counted, const ShaderProfile& profile,
                       const std::vector<bool>& stepped) {
  LaneOptions options{stepped};
  if (profile.invocations >= kFewestInvocations) options.watched = lines_to_watch(profile);
  ProbePlan plan = plan_for_shader(
      counted, [&](StageSetup& setup) { setup.instrument(instrument_lanes, options); });
  plan.arm = [](std::span<StageSetup> stages, RecordSpace& space) {
    StageSetup& setup = stages[0];
    const layer::Surface surface =
        runs_once_per_pixel(setup) ? setup.work->command.target : layer::Surface();
    const ProfilePart part{.width = surface.width, .height = surface.height};
    setup.header.set_part(part);
    setup.header.data = space.allocate(setup.module<LanesModule>()->data_words(part));
  };
  const ProbedRun run = probe_event(target, plan);
  return run.stages.at(0).module<LanesModule>()->decode(run.stages[0].header, run.records);
}

void add_lane_findings(ShaderProfile& profile, const LaneCounts& counts) {
  profile.helper_share = counts.helper_share;
  if (counts.pixels != 0)
    profile.overdraw =
        static_cast<double>(profile.invocations) / static_cast<double>(counts.pixels);
  for (LineCost& line : profile.lines) {
    line.has_uniform_reads =
        std::ranges::count(counts.uniform, WatchedLine{line.location, true}) != 0;
    line.has_uniform_value =
        std::ranges::count(counts.uniform, WatchedLine{line.location, false}) != 0;
  }
}

}  // namespace shaderprobe
