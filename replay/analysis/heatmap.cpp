#include "replay/analysis/heatmap.h"

#include <fmt/format.h>

#include <numeric>

#include "instrument/limits.h"
#include "instrument/profile/profile.h"
#include "replay/analysis/batches.h"
#include "replay/analysis/heatmap_targets.h"

namespace shaderprobe {
namespace {

using Cells = std::vector<uint64_t>;

class Mapper {
 public:
  Mapper(Session& session, const HeatmapRequest& request)
      : session_(session),
        request_(request),
        is_single_(request.first == request.last),
        map_{Provenance::of(session, is_single_ ? std::optional(request.first) : std::nullopt)} {
    map_.function = request.function;
    map_.tile = request.tile;
  }

  Heatmap run() {
    choose_works();
    choose_clock();
    size_grid();
    // A grid that turns out too small, as that of an indexed draw's vertices may, is grown.
    for (int attempt = 0; !measure(); ++attempt) {
      if (attempt == 2)
        throw ReplayError("the event's invocations differ from one replay to the next");
    }
    if (!found_function_)
      throw InputError("no selected shader has a function called " + request_.function);
    std::ranges::sort(map_.events, {}, &HeatmapEvent::id);
    map_.about.fidelity.uncaptured.clear();
    if (is_single_ && map_.stage == Stage::Fragment && request_.selection.pixels)
      map_.about.fidelity.note_shown({*request_.selection.pixels});
    return std::move(map_);
  }

 private:
  void choose_works() {
    if (request_.selection.stages.size() > 1) throw InputError("a heatmap shows one stage");
    if (is_single_) {
      alone_ = session_.work(request_.first);
      const std::vector<Stage> stages = stages_for(session_, *alone_, request_.selection);
      map_.stage = alone_->event.traces_rays() ? stages.front() : stages.back();
      works_ = {&*alone_};
    } else {
      choose_range();
    }
    if (map_.stage != Stage::Fragment) {
      if (!request_.target.empty()) throw InputError("only a heatmap of fragments has a target");
      return;
    }
    map_.targets = group_by_target(works_);
    map_.target = choose_target(map_.targets, request_.target);
    if (request_.metric == Metric::Time)
      std::erase_if(works_, [&](auto* work) { return !is_shown(*work); });
  }

  void choose_range() {
    works_ = probeable_works(session_, map_.about.skipped, request_.first, request_.last);
    if (works_.empty()) throw_if_skipped();
    const auto has = [](Stage stage) {
      return [stage](const Work* work) { return work->use_of(stage) != nullptr; };
    };
    map_.stage = Stage::Vertex;
    for (const Stage stage : {Stage::Compute, Stage::RayGen, Stage::Fragment}) {
      if (std::ranges::any_of(works_, has(stage))) map_.stage = stage;
    }
    if (request_.by_workgroup) map_.stage = Stage::Compute;
    if (!request_.selection.stages.empty()) map_.stage = request_.selection.stages[0];
    const bool had_work = !works_.empty();
    std::erase_if(works_, std::not_fn(has(map_.stage)));
    if (!works_.empty()) return;
    throw InputError(had_work
                         ? fmt::format("none of those events has a {} shader", name_of(map_.stage))
                         : "there is no draw or dispatch among those events");
  }

  void throw_if_skipped() const {
    if (map_.about.skipped.empty()) return;
    const auto& [event, reason] = map_.about.skipped[0];
    throw ShaderRefused(fmt::format("no event can be probed; event {}: {}", event, reason));
  }

  bool is_shown(const Work& work) const {
    return !map_.target ||
           std::ranges::binary_search(map_.targets[*map_.target].events, work.event.id);
  }

  void choose_clock() {
    options_ = {.metric = request_.metric, .function = request_.function};
    options_.tiled = request_.by_workgroup || request_.tile != std::array{1U, 1U};
    if (request_.metric == Metric::Time) {
      for (const Clock clock : {Clock::Subgroup, Clock::Device}) {
        if (request_.clock.value_or(clock) != clock || !can_time(clock, map_.stage)) continue;
        if (map_.timing && map_.timing->calibration.bits >= 32) continue;
        if (const auto found = session_.calibration(clock))
          map_.timing = {clock, *found, request_.repeats};
      }
      if (map_.timing) {
        options_.clock = {map_.timing->clock, map_.timing->calibration.mask(),
                          !session_.device().can.is_cpu};
        add_warnings(map_.about.warnings, {narrow_clock_warning(map_.timing->calibration)});
      } else {
        options_.metric = Metric::Instructions;
        map_.about.warnings.push_back(session_.device().name + kHeatmapLacksClock);
      }
    }
    map_.metric = options_.metric;
  }

  void size_grid() {
    map_.width = map_.height = 1;
    for (const Work* work : works_) {
      if (!is_shown(*work)) continue;
      const std::array<uint64_t, 2> extent = grid_extent(session_, *work, map_.stage);
      map_.tile = tile_of(session_, request_, *work, map_.stage);
      map_.width = std::max(map_.width, tiles_for(extent[0], map_.tile[0]));
      map_.height = std::max(map_.height, tiles_for(extent[1], map_.tile[1]));
    }
  }

  uint64_t cell_count() const { return uint64_t{map_.width} * map_.height; }

  /// Returns false if the grid had to grow.
  bool measure() {
    if (cell_count() > limits::kCells) {
      throw InputError(fmt::format("{}x{} cells are over the limit of {}; use --tile", map_.width,
                                   map_.height, limits::kCells));
    }
    if (cell_count() > (session_.buffer_limit() - works_.size() * kSlotWords) / 2 - 1) {
      throw InputError(
          fmt::format("{}x{} cells are more than this device's buffers hold; use --tile",
                      map_.width, map_.height));
    }
    const uint32_t repeats = map_.timing ? request_.repeats : 1;
    repeats_.assign(repeats, Cells(cell_count()));
    plain_.assign(repeats, 0);
    probed_.assign(repeats, 0);
    map_.events.clear();
    needed_ = {map_.width, map_.height};
    for_each_batch(session_, works_, is_single_ ? nullptr : &map_.about.skipped,
                   [&](const WorkList& batch) { measure(batch); });
    if (map_.events.empty()) throw_if_skipped();
    if (needed_ != std::array{map_.width, map_.height}) {
      map_.width = needed_[0];
      map_.height = needed_[1];
      return false;
    }
    summarise();
    return true;
  }

  /// A launch id's cell adds up all its shaders. But ray generation's time holds the others'.
  std::vector<Stage> probed_stages(const Work& work) const {
    const bool is_whole_ray = work.event.traces_rays() && request_.selection.stages.empty() &&
                              (!map_.timing || !request_.function.empty());
    return is_whole_ray ? implied_stages(work, {}) : std::vector{map_.stage};
  }

  ProbeRequest request_for(const WorkList& batch) {
    ProbeRequest probes{.timed = map_.timing.has_value()};
    cells_at_ = probes.allocate(2 * cell_count());
    for (const Work* work : batch) {
      EventProbe& event = probes.events.emplace_back(EventProbe{work});
      // The pixels of another target may lie outside this one.
      for (StageSetup& setup : set_up_all(session_, *work, probed_stages(*work),
                                          is_shown(*work) ? request_.selection : Selection())) {
        add_warnings(map_.about.warnings, {keep_early_tests(setup, *work).value_or("")});
        const HeatmapModule& module =
            **modules_.insert(setup.shader->heat(setup.options, options_)).first;
        found_function_ |= module.has_function;
        StageHeader& header = setup.header;
        header.data = cells_at_;
        header.width = is_shown(*work) ? map_.width : 0;
        header.height = map_.height;
        const std::array<uint32_t, 2> tile = tile_of(session_, request_, *work, map_.stage);
        header.tile_width = tile[0];
        header.tile_height = tile[1];
        event.stages.push_back(setup.probe(module.words));
      }
    }
    return probes;
  }

  void measure(const WorkList& batch) {
    const ProbeRequest probes = request_for(batch);
    for (size_t repeat = 0; repeat < repeats_.size(); ++repeat) {
      const ProbeResult result = session_.probe(probes);
      const layer::Words words =
          session_.read({{cells_at_, static_cast<uint32_t>(2 * cell_count())}});
      for (size_t i = 0; i < cell_count(); ++i) {
        repeats_[repeat][i] += uint64_t{words[2 * i + 1]} << 32 | words[2 * i];
      }
      if (repeat == 0) {
        map_.about.fidelity.merge(session_.check_fidelity());
        note_events(batch, result);
      }
      if (!map_.timing) continue;
      probed_[repeat] += result.nanoseconds.value_or(0);
      for (const auto& time : session_.time_plain(batch)) plain_[repeat] += time.value_or(0);
    }
  }

  void note_events(const WorkList& batch, const ProbeResult& result) {
    for (size_t i = 0; i < batch.size(); ++i) {
      HeatmapEvent& event = map_.events.emplace_back(HeatmapEvent{batch[i]->event.id});
      for (const StageHeader& header : result.headers[i]) {
        needed_ = {std::max(needed_[0], header.needed_width),
                   std::max(needed_[1], header.needed_height)};
        if (map_.timing) continue;
        event.invocations = event.invocations.value_or(0) + header.invocations;
        event.total = event.total.value_or(0) + header.total;
      }
    }
  }

  void summarise() {
    if (!map_.timing) {
      map_.cells = std::move(repeats_[0]);
      return;
    }
    map_.cells.resize(cell_count());
    Cells values(repeats_.size());
    for (size_t i = 0; i < cell_count(); ++i) {
      for (size_t repeat = 0; repeat < values.size(); ++repeat)
        values[repeat] = repeats_[repeat][i];
      std::ranges::sort(values);
      map_.cells[i] = values[values.size() / 2];
    }
    Ticks totals;
    for (const Cells& cells : repeats_)
      totals.repeats.push_back(static_cast<double>(std::reduce(cells.begin(), cells.end())));
    map_.timing->spread = totals.spread();
    map_.timing->set_times(plain_, probed_);
  }

  Session& session_;
  const HeatmapRequest& request_;
  bool is_single_;
  Heatmap map_;
  std::optional<Work> alone_;
  WorkList works_;
  HeatmapOptions options_;
  std::set<std::shared_ptr<const HeatmapModule>> modules_;
  bool found_function_ = false;

  uint32_t cells_at_ = 0;
  std::array<uint32_t, 2> needed_{};
  std::vector<Cells> repeats_;
  std::vector<double> plain_, probed_;
};

}  // namespace

std::array<uint32_t, 2> tile_of(ProbeHost& session, const HeatmapRequest& request, const Work& work,
                                Stage stage) {
  if (!request.by_workgroup) return request.tile;
  if (!has_workgroups(stage)) throw InputError("only a dispatch or a mesh draw has workgroups");
  const Selection::Id size = workgroup_size(session, work, stage);
  return {size[0] * request.tile[0], size[1] * request.tile[1]};
}

std::string narrow_clock_warning(const ClockCalibration& clock) {
  if (clock.bits >= 32) return {};
  return fmt::format("the clock has {} bits, so an invocation of over {} ticks is shown too cheap",
                     clock.bits, clock.mask());
}

uint32_t tiles_for(uint64_t length, uint32_t tile) {
  return static_cast<uint32_t>(std::min<uint64_t>((length + tile - 1) / tile, ~0U));
}

Heatmap heatmap(Session& session, const HeatmapRequest& request) {
  return Mapper(session, request).run();
}

}  // namespace shaderprobe
