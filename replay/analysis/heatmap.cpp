#include "replay/analysis/heatmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <set>
#include "instrument/limits.h"
#include "instrument/profile/profile.h"
#include "replay/analysis/heatmap_targets.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

using Size = std::array<uint32_t, 2>;

/// Cells that grow to hold what is added to them.
struct Sums {
  Size size{};
  std::vector<uint64_t> cells;

  void grow(Size least) {
    const Size grown = {std::max(size[0], least[0]), std::max(size[1], least[1])};
    if (grown == size) return;
    Sums larger{grown, std::vector<uint64_t>(size_t{grown[0]} * grown[1])};
    larger.add(*this);
    *this = std::move(larger);
  }

  /// What lies beyond this one's size is left out.
  void add(const Sums& other) {
    for (size_t y = 0; y < std::min(size[1], other.size[1]); ++y) {
      for (size_t x = 0; x < std::min(size[0], other.size[0]); ++x)
        cells[y * size[0] + x] += other.cells[y * other.size[0] + x];
    }
  }

  Size used() const {
    Size found = {1, 1};
    for (uint32_t cell = 0; cell < cells.size(); ++cell) {
      if (cells[cell] != 0) found = {std::max(found[0], cell % size[0] + 1), cell / size[0] + 1};
    }
    return found;
  }
};

Size tiles_for(std::array<uint64_t, 2> extent, Size tile) {
  const auto side = [&](size_t axis) {
    return static_cast<uint32_t>(
        std::clamp<uint64_t>((extent[axis] + tile[axis] - 1) / tile[axis], 1, ~0U));
  };
  return {side(0), side(1)};
}

/// A capture's stage, target and size are chosen before it is probed. Those of a live frame are
/// known only at its end, so each stage and target gets cells of its own.
class Mapper {
 public:
  Mapper(Target& target, const HeatmapRequest& request)
      : target_(target), request_(request), events_{request.first, request.last} {
    if (request.selection.stages.size() > 1) throw InputError("a heatmap shows one stage");
    map_.function = request.function;
    plan_ = {
        .events = events_,
        .selection = request.selection,
        .record_words = target.can_replay() ? 2 * limits::kCells
                        : events_.single()  ? 1U << 26
                                            : 1U << 27,
        .needs_clocks = request.metric == Metric::Time,
        .instrument = [this](StageSetup& setup) { return instrument(setup); },
        .arm = [this](std::span<StageSetup> stages, RecordSpace& space) { arm(stages, space); }};
    if (request.by_workgroup && !events_.single() && request.selection.stages.empty())
      plan_.selection.stages = {Stage::Compute};
  }

  Heatmap run() {
    if (const ShaderEvents works = target_.known_works(events_); !works.empty()) plan_ahead(works);
    // A grid that turns out too small, as that of an indexed draw's vertices may, is grown.
    for (int attempt = 0; !measure(); ++attempt) {
      if (attempt == 2)
        throw ReplayError("the event's invocations differ from one replay to the next");
    }
    if (!found_function_)
      throw InputError("no selected shader has a function called " + request_.function);
    std::ranges::sort(map_.events, {}, &HeatmapEvent::id);
    warn_of_clock();
    if (events_.single() && map_.stage == Stage::Fragment && request_.selection.pixels)
      map_.info.fidelity.note_shown({*request_.selection.pixels});
    return std::move(map_);
  }

 private:
  /// The stage whose keys give an event's cells.
  Stage stage_of(const ShaderEvent& work) const {
    if (!plan_.selection.stages.empty()) return plan_.selection.stages[0];
    if (work.event.traces_rays()) return Stage::RayGen;
    return std::ranges::max(implied_stages(work, plan_.selection));
  }

  bool is_shown(const ShaderEvent& work) const {
    return stage_of(work) == map_.stage &&
           (!map_.target ||
            std::ranges::binary_search(map_.targets[*map_.target].events, work.event.id));
  }

  void choose_stage_and_target(ShaderEvents works) {
    const auto has = [](Stage stage) {
      return [stage](const ShaderEvent* work) { return work->use_of(stage) != nullptr; };
    };
    if (events_.single()) stages_for(target_, *works[0], plan_.selection);
    map_.stage = stage_of(*works[0]);
    if (!events_.single() && plan_.selection.stages.empty()) {
      for (const Stage stage : {Stage::Compute, Stage::RayGen, Stage::Fragment}) {
        if (std::ranges::any_of(works, [&](const ShaderEvent* work) {
              return has(stage)(work) && stage_of(*work) == stage;
            }))
          map_.stage = stage;
      }
    }
    std::erase_if(works, std::not_fn(has(map_.stage)));
    if (works.empty())
      throw InputError(fmt::format("none of those events has a {} shader", name_of(map_.stage)));
    if (map_.stage == Stage::Fragment) {
      map_.targets = group_by_target(works);
      map_.target = choose_target(map_.targets, request_.target);
    } else if (!request_.target.empty()) {
      throw InputError("only a heatmap of fragments has a target");
    }
    map_.timing = timing_for(map_.stage);
    map_.metric =
        request_.metric == Metric::Time && !map_.timing ? Metric::Instructions : request_.metric;
    is_chosen_ = true;
  }

  void plan_ahead(const ShaderEvents& works) {
    choose_stage_and_target(works);
    if (map_.stage != Stage::RayGen) plan_.selection.stages = {map_.stage};
    plan_.timed = map_.timing.has_value();
    plan_.wants = [this](const ShaderEvent& work) {
      return work.use_of(map_.stage) != nullptr &&
             (request_.metric != Metric::Time || is_shown(work));
    };
    // The pixels of another target may lie outside this one.
    plan_.selects = [this](const ShaderEvent& work) { return is_shown(work); };
    const ShaderEvent* last_shown = nullptr;
    for (const ShaderEvent* work : works) {
      if (!plan_.wants(*work) || !is_shown(*work)) continue;
      const Size size = tiles_for(grid_extent(target_, *work, map_.stage), tile_of(*work));
      size_ = {std::max(size_[0], size[0]), std::max(size_[1], size[1])};
      last_shown = work;
    }
    // Throws if the selection lies outside the target, which the other targets' events would hide.
    if (map_.target && request_.selection.pixels)
      set_up(target_, *last_shown, *last_shown->use_of(map_.stage), plan_.selection);
  }

  std::optional<Timing> timing_for(Stage stage) const {
    std::optional<Timing> timing;
    for (const Clock clock : {Clock::Subgroup, Clock::Device}) {
      if (request_.metric != Metric::Time || request_.clock.value_or(clock) != clock ||
          !can_time(clock, stage) || (timing && timing->calibration.bits >= 32))
        continue;
      if (const auto found = target_.calibration(clock))
        timing = {.clock = clock,
                  .calibration = *found,
                  .repeats = target_.can_replay() ? request_.repeats : 1};
    }
    return timing;
  }

  Size tile_of(const ShaderEvent& work) const {
    if (!request_.by_workgroup) return request_.tile;
    if (!has_workgroups(stage_of(work)))
      throw InputError("only a dispatch or a mesh draw has workgroups");
    const Selection::Id size = workgroup_size(target_, work, stage_of(work));
    return {size[0] * request_.tile[0], size[1] * request_.tile[1]};
  }

  bool instrument(StageSetup& setup) const {
    HeatmapOptions options{.metric = request_.metric,
                           .function = request_.function,
                           .tiled = request_.by_workgroup || request_.tile != Size{1, 1}};
    const std::optional<Timing> timing = timing_for(setup.stage);
    if (timing) options.clock = clock_options(target_, *timing);
    if (!timing && options.metric == Metric::Time) options.metric = Metric::Instructions;
    // A launch id's cell adds up all its shaders. But ray generation's time holds the others'.
    if (setup.stage > Stage::RayGen && timing && request_.selection.stages.empty() &&
        request_.function.empty())
      return false;
    if (!traces_rays(setup.stage) && setup.stage != stage_of(*setup.work)) return false;
    // Only a name that the user has read in the text can need it.
    setup.needs_text = !request_.function.empty() || request_.selection.when;
    setup.instrument(instrument_heatmap, options);
    return true;
  }

  void arm(std::span<StageSetup> stages, RecordSpace& space) const {
    const ShaderEvent& work = *stages[0].work;
    const Stage stage = stage_of(work);
    const Size tile = tile_of(work);
    const Size size = is_chosen_ ? size_
                      : knows_extent(work, stage)
                          ? tiles_for(grid_extent(target_, work, stage), tile)
                          : tiles_for(guess_extent(target_, work, stage), {1, 1});
    HeatmapPart part{.grid = {size[0], size[1]}, .tile_width = tile[0], .tile_height = tile[1]};
    const layer::Surface surface =
        stage == Stage::Fragment ? work.command.target : layer::Surface();
    uint32_t data = 0;
    try {
      if (is_chosen_ && !is_shown(work)) part.grid = {};
      data = space
                 .share({static_cast<uint64_t>(stage), part.grid.width, part.grid.height,
                         surface.image, surface.mip, surface.layer},
                        part.words())
                 .offset;
    } catch (const RecordBufferFull&) {
      // That matters only if it turns out to be shown.
      part.grid = {};
    }
    for (StageSetup& setup : stages) {
      setup.header.data = data;
      setup.header.set_part(part);
    }
  }

  /// Returns false if the grid had to grow.
  bool measure() {
    if (uint64_t{size_[0]} * size_[1] > limits::kCells)
      throw InputError(fmt::format("{}x{} cells are over the limit of {}; use --tile", size_[0],
                                   size_[1], limits::kCells));
    const Size before = size_;
    std::vector<Sums> repeats(map_.timing ? map_.timing->repeats : 1);
    std::vector<double> plain(repeats.size()), probed(repeats.size());
    for (size_t repeat = 0; repeat < repeats.size(); ++repeat) {
      map_.events.clear();
      plan_.checks_fidelity = repeat == 0;
      Provenance info = target_.probe(plan_, [&](const ProbedRun& run) {
        if (!is_chosen_) choose_stage_and_target(run.works);
        collect(run, repeats[repeat]);
        if (!plan_.timed) return;
        probed[repeat] += run.nanoseconds.value_or(0);
        for (const auto& time : target_.time_plain(run.works)) plain[repeat] += time.value_or(0);
      });
      if (repeat == 0) map_.info = std::move(info);
      if (repeats[repeat].cells.empty()) throw_for_nothing();
      if (size_ != before) return false;
    }
    summarise(repeats);
    if (map_.timing) map_.timing->set_times(plain, probed);
    return true;
  }

  [[noreturn]] void throw_for_nothing() const {
    if (!map_.info.skipped.empty()) {
      const auto& [event, reason] = map_.info.skipped[0];
      throw ShaderRefused(fmt::format("no event can be probed; event {}: {}", event, reason));
    }
    throw InputError(is_chosen_ ? "the selection fits no event of that target"
                                : "there is no draw or dispatch among those events");
  }

  void collect(const ProbedRun& run, Sums& sums) {
    std::set<uint32_t> grids;
    for (const StageSetup& setup : run.stages) {
      const ShaderEvent& work = *setup.work;
      if (stage_of(work) != map_.stage || (map_.timing && !is_shown(work))) continue;
      found_function_ |= setup.module<HeatmapModule>()->has_function;
      const auto part = setup.header.part<HeatmapPart>();
      if (map_.events.empty() || map_.events.back().id != work.event.id)
        map_.events.push_back({work.event.id});
      if (HeatmapEvent& event = map_.events.back(); !map_.timing && !is_share(map_.metric)) {
        event.invocations = event.invocations.value_or(0) + part.invocations;
        event.total = event.total.value_or(0) + part.total;
      }
      if (!is_shown(work)) continue;
      const GridSize& grid = part.grid;
      if (grid.cells() == 0)
        throw InputError(
            "the heatmap's cells are more than this device's buffers hold; use --tile or --event");
      map_.tile = {part.tile_width, part.tile_height};
      if (target_.can_replay()) {
        size_ = {std::max(size_[0], grid.needed_width), std::max(size_[1], grid.needed_height)};
      } else if (grid.is_too_small()) {
        add_warnings(warnings_,
                     {fmt::format("invocations beyond {}x{} cells are left out; use --tile",
                                  grid.width, grid.height)});
      }
      if (!grids.insert(setup.header.data).second) continue;
      const Sums own{{grid.width, grid.height}, decode_heat(setup.header, run.records)};
      sums.grow(target_.can_replay() || knows_extent(work, map_.stage) ? own.size : own.used());
      sums.add(own);
    }
  }

  /// Each cell is its median over the repeats.
  void summarise(std::vector<Sums>& repeats) {
    Ticks totals;
    for (const Sums& sums : repeats)
      totals.repeats.push_back(
          static_cast<double>(std::reduce(sums.cells.begin(), sums.cells.end())));
    if (map_.timing) map_.timing->spread = totals.spread();
    std::vector<uint64_t> values(repeats.size());
    for (size_t cell = 0; cell < repeats[0].cells.size() && repeats.size() > 1; ++cell) {
      for (size_t repeat = 0; repeat < values.size(); ++repeat)
        values[repeat] = repeats[repeat].cells[cell];
      std::ranges::sort(values);
      repeats[0].cells[cell] = values[values.size() / 2];
    }
    map_.width = repeats[0].size[0];
    map_.height = repeats[0].size[1];
    map_.cells = std::move(repeats[0].cells);
    if (is_share(map_.metric)) {
      for (uint64_t& cell : map_.cells) cell = percent_in(cell, map_.metric);
    }
    add_warnings(map_.info.warnings, warnings_);
  }

  void warn_of_clock() {
    std::vector<std::string>& warnings = map_.info.warnings;
    if (map_.metric != request_.metric)
      warnings.push_back(target_.device().name +
                         " has no such shader clock, so the heatmap counts instructions");
    if (!map_.timing || map_.timing->calibration.bits >= 32) return;
    const ClockCalibration& clock = map_.timing->calibration;
    warnings.push_back(
        fmt::format("the clock has {} bits, so an invocation of over {} ticks is shown too cheap",
                    clock.bits, clock.mask()));
  }

  Target& target_;
  const HeatmapRequest& request_;
  EventRange events_;
  ProbePlan plan_;
  Heatmap map_;
  bool is_chosen_ = false;
  Size size_ = {1, 1};
  bool found_function_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace

Heatmap run(Target& target, const HeatmapRequest& request) {
  return Mapper(target, request).run();
}

}  // namespace shaderprobe
