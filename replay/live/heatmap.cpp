#include <fmt/format.h>

#include "replay/analysis/heatmap_targets.h"
#include "replay/live/run.h"

namespace shaderprobe {
namespace {

using Size = std::array<uint32_t, 2>;

/// Which stage or target the frame ends up showing is known only at its end, so each gets cells.
struct Grid {
  Stage stage;
  layer::Target surface;
  Size size;
  /// Its size is a guess, so it is cut down to what ran.
  bool is_guess = false;
  /// 0 if there was no room.
  uint32_t data = 0;

  uint32_t words() const { return 2 * size[0] * size[1]; }
};

/// Room enough for most events whose size the program does not state.
std::array<uint64_t, 2> guess_extent(ProbeHost& host, const Work& work, Stage stage) {
  constexpr uint64_t kCells = 1U << 22;
  if (runs_per_primitive(stage)) return {kCells, 1};
  if (traces_rays(stage) || (has_threads(stage) && workgroup_size(host, work, stage)[1] > 1))
    return {4096, 2304};
  const Event& event = work.event;
  const uint64_t rows =
      stage == Stage::Vertex && !event.size_unknown
          ? std::max<uint64_t>(uint64_t{event.first_instance} + event.instances, 1)
          : 16;
  return {std::max<uint64_t>(kCells / rows, 1), rows};
}

class LiveMapper {
 public:
  LiveMapper(const LiveProgram& program, const HeatmapRequest& request)
      : run_(program), request_(request) {
    if (request.selection.stages.size() > 1) throw InputError("a heatmap shows one stage");
    run_.plan = {.first = request.first,
                 .last = request.last,
                 .selection = request.selection,
                 .needs_clocks = request.metric == Metric::Time,
                 .record_words = request.first == request.last ? 1U << 26 : 1U << 27,
                 .instrument = [this](const StageSetup& setup) { return instrument(setup); },
                 .arm = [this](live::ProbedEvent& event) { return arm(event); },
                 .collect = [this] { collect(); }};
    if (request.by_workgroup && request.first != request.last && request.selection.stages.empty())
      run_.plan.selection.stages = {Stage::Compute};
  }

  Heatmap run() {
    run_.execute();
    return std::move(map_);
  }

 private:
  std::optional<Timing> timing_for(Stage stage) const {
    std::optional<Timing> timing;
    for (const Clock clock : {Clock::Subgroup, Clock::Device}) {
      if (request_.clock.value_or(clock) != clock || (timing && timing->calibration.bits >= 32) ||
          !can_time(clock, stage)) {
        continue;
      }
      if (const auto found = run_.calibration(clock)) timing = {clock, *found, 1};
    }
    return timing;
  }

  std::shared_ptr<const HeatmapModule> module_of(const StageSetup& setup) const {
    HeatmapOptions options{.metric = request_.metric,
                           .function = request_.function,
                           .tiled = request_.by_workgroup || request_.tile != Size{1, 1}};
    if (const std::optional<Timing> timing = timing_for(setup.stage)) {
      options.clock = {timing->clock, timing->calibration.mask(), !run_.device().can.is_cpu};
    } else if (options.metric == Metric::Time) {
      options.metric = Metric::Instructions;
    }
    return setup.shader->heat(setup.options, options);
  }

  /// A launch id's cell adds up all its shaders. But ray generation's time holds the others'.
  spirv::Words instrument(const StageSetup& setup) const {
    const bool is_held = setup.stage > Stage::RayGen && timing_for(setup.stage) &&
                         request_.selection.stages.empty() && request_.function.empty();
    return is_held ? spirv::Words() : module_of(setup)->words;
  }

  Stage stage_of(const live::ProbedEvent& event) const {
    const bool is_whole_ray = event.work.event.traces_rays() && request_.selection.stages.empty();
    return is_whole_ray ? Stage::RayGen : event.setups.back().stage;
  }

  size_t grid_for(const Work& work, Stage stage, Size tile) {
    const bool is_guess = !knows_extent(work, stage);
    const auto extent = is_guess ? guess_extent(run_, work, stage) : grid_extent(run_, work, stage);
    const Size divisor = is_guess ? Size{1, 1} : tile;
    Grid grid{stage,
              stage == Stage::Fragment ? work.command.target : layer::Target(),
              {std::max(tiles_for(extent[0], divisor[0]), 1U),
               std::max(tiles_for(extent[1], divisor[1]), 1U)},
              is_guess};
    const auto known = std::ranges::find_if(grids_, [&](const Grid& other) {
      return other.stage == stage && other.size == grid.size && other.is_guess == is_guess &&
             other.surface.same_surface(grid.surface);
    });
    if (known != grids_.end()) return known - grids_.begin();
    if (uint64_t{grid.size[0]} * grid.size[1] <= run_.words_left() / 2)
      grid.data = run_.room().allocate(grid.words());
    grids_.push_back(grid);
    return grids_.size() - 1;
  }

  bool arm(live::ProbedEvent& event) {
    const Stage stage = stage_of(event);
    const Size tile = tile_of(run_, request_, event.work, stage);
    const Grid& grid = grids_[grid_indices_.emplace_back(grid_for(event.work, stage, tile))];
    for (StageSetup& setup : event.setups) {
      if (setup.stage != stage && !traces_rays(stage)) continue;
      setup.header.data = grid.data;
      setup.header.width = grid.data != 0 ? grid.size[0] : 0;
      setup.header.height = grid.size[1];
      setup.header.tile_width = tile[0];
      setup.header.tile_height = tile[1];
    }
    return true;
  }

  void choose_stage_and_target() {
    const auto& probed = run_.probed();
    if (probed.empty()) throw InputError("there is no draw or dispatch among those events");
    map_.stage = stage_of(probed[0]);
    for (const Stage stage : {Stage::Compute, Stage::RayGen, Stage::Fragment}) {
      if (std::ranges::count(grids_, stage, &Grid::stage) != 0) map_.stage = stage;
    }
    if (map_.stage != Stage::Fragment) {
      if (!request_.target.empty()) throw InputError("only a heatmap of fragments has a target");
      return;
    }
    std::vector<const Work*> draws;
    for (const live::ProbedEvent& event : probed) {
      if (stage_of(event) == Stage::Fragment) draws.push_back(&event.work);
    }
    map_.targets = group_by_target(draws);
    map_.target = choose_target(map_.targets, request_.target);
  }

  /// Returns whether its cells are shown.
  bool add_event(const live::ProbedEvent& event) {
    const uint32_t id = event.work.event.id;
    const bool is_shown =
        !map_.target || std::ranges::binary_search(map_.targets[*map_.target].events, id);
    HeatmapEvent entry{id};
    for (size_t i = 0; i < event.setups.size(); ++i) {
      const StageSetup& setup = event.setups[i];
      const StageHeader& after = event.after[i];
      if (setup.stage != map_.stage && !traces_rays(map_.stage)) continue;
      found_function_ |= module_of(setup)->has_function;
      if (!map_.timing) {
        entry.invocations = entry.invocations.value_or(0) + after.invocations;
        entry.total = entry.total.value_or(0) + after.total;
      }
      if (!is_shown) continue;
      map_.tile = {setup.header.tile_width, setup.header.tile_height};
      if (after.needed_width <= setup.header.width && after.needed_height <= setup.header.height)
        continue;
      add_warnings(map_.about.warnings,
                   {fmt::format("invocations beyond {}x{} cells are left out; use --tile",
                                setup.header.width, setup.header.height)});
    }
    if (is_shown || !map_.timing) map_.events.push_back(entry);
    return is_shown;
  }

  void add_cells(const Grid& grid) {
    if (grid.data == 0) {
      throw InputError(
          fmt::format("{}x{} cells are more than the record buffer has left; use --tile or --event",
                      grid.size[0], grid.size[1]));
    }
    const layer::Words words = run_.read({{grid.data, grid.words()}});
    const auto at = [&](uint32_t x, uint32_t y) {
      const size_t cell = size_t{y} * grid.size[0] + x;
      return uint64_t{words[2 * cell + 1]} << 32 | words[2 * cell];
    };
    Size used = grid.is_guess ? Size{1, 1} : grid.size;
    for (uint32_t y = 0; y < grid.size[1] && grid.is_guess; ++y) {
      for (uint32_t x = 0; x < grid.size[0]; ++x) {
        if (at(x, y) != 0) used = {std::max(used[0], x + 1), y + 1};
      }
    }
    const Size size = {std::max(map_.width, used[0]), std::max(map_.height, used[1])};
    std::vector<uint64_t> cells(size_t{size[0]} * size[1]);
    for (uint32_t y = 0; y < size[1]; ++y) {
      for (uint32_t x = 0; x < size[0]; ++x) {
        cells[size_t{y} * size[0] + x] = (x < used[0] && y < used[1] ? at(x, y) : 0) +
                                         (x < map_.width && y < map_.height ? map_.at(x, y) : 0);
      }
    }
    map_.cells = std::move(cells);
    map_.width = size[0];
    map_.height = size[1];
  }

  void collect() {
    map_ = {run_.provenance(), request_.metric};
    map_.function = request_.function;
    choose_stage_and_target();
    map_.timing = timing_for(map_.stage);
    if (map_.metric == Metric::Time && !map_.timing) {
      map_.metric = Metric::Instructions;
      map_.about.warnings.push_back(run_.device().name + kHeatmapLacksClock);
    }
    std::set<size_t> shown;
    for (size_t i = 0; i < run_.probed().size(); ++i) {
      const live::ProbedEvent& event = run_.probed()[i];
      if (stage_of(event) == map_.stage && add_event(event)) shown.insert(grid_indices_[i]);
    }
    if (!found_function_)
      throw InputError("no selected shader has a function called " + request_.function);
    for (const size_t index : shown) add_cells(grids_[index]);
  }

  live::Run run_;
  const HeatmapRequest& request_;
  Heatmap map_;
  std::vector<Grid> grids_;
  /// For each probed event.
  std::vector<size_t> grid_indices_;
  bool found_function_ = false;
};

}  // namespace

Heatmap heatmap(const LiveProgram& program, const HeatmapRequest& request) {
  return LiveMapper(program, request).run();
}

}  // namespace shaderprobe
