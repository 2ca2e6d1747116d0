#include "replay/analysis/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "instrument/passes/watch_pass.h"
#include "replay/analysis/recompute.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {
namespace {

constexpr uint64_t kMaxValues = 1U << 27;
/// With one run: how many invocations of a cell may in turn outrank all before them.
constexpr uint32_t kMaxSeats = 8;

void name_components(const TypeTable& types, Part whole, const std::string& name,
                     std::vector<std::string>& names) {
  const Type& type = types[whole.type];
  if (type.is_scalar()) return names.push_back(name);
  for (uint32_t i = 0; i < type.part_count(); ++i)
    name_components(types, part_of(types, whole, i), name + part_name(type, i), names);
}

Precedence precedence_in(const ShaderEvent& work, Stage stage) {
  using enum layer::Compare;
  const layer::DepthState& depth = work.command.depth;
  if (stage != Stage::Fragment || !work.has_tests() || !depth.test || !depth.write)
    return Precedence::LastPrimitive;
  if (depth.compare == Less || depth.compare == LessOrEqual) return Precedence::Nearest;
  if (depth.compare == Greater || depth.compare == GreaterOrEqual) return Precedence::Farthest;
  return Precedence::LastPrimitive;
}

/// A grid that is larger than the record buffer takes a replay for each band of rows.
class Watcher {
 public:
  Watcher(Target& target, const WatchRequest& request, bool recompute)
      : target_(target), request_(request) {
    if (request.selection.stages.size() > 1) throw InputError("watch shows one stage");
    plan_ = {
        .events = EventRange::of(request.event),
        .selection = request.selection,
        .stages = Stages::Single,
        .shows_values = true,
        .record_words = target.can_replay() ? 1U << 25 : 1U << 26,
        .instrument =
            [this, recompute](StageSetup& setup) {
              setup.options.recompute = recompute;
              // A replay asks for it only where fragments overlap, as it can change the outputs.
              if (target_.can_replay() && !request_.selection.primitive)
                setup.options.read_primitive = setup.can_read_primitive && ranks_primitives_;
              setup.instrument(instrument_watch, {request_.variable, request_.line});
              return true;
            },
        .arm = [this](std::span<StageSetup> stages, RecordSpace& space) { arm(stages[0], space); }};
  }

  Watch run() {
    // The grid may turn out too small, and cells may turn out to have several invocations.
    for (int attempt = 0; !measure(); ++attempt) {
      if (attempt == 3)
        throw ReplayError("the event's invocations differ from one replay to the next");
    }
    add_warnings(result_.info.warnings, warnings_);
    if (result_.stage == Stage::Fragment)
      result_.info.fidelity.note_shown(
          {request_.selection.pixels.value_or(PixelBox{0, 0, result_.width, result_.height})});
    return std::move(result_);
  }

 private:
  void choose_layer(StageSetup& setup) {
    const ShaderEvent& work = *setup.work;
    const layer::Surface& surface = work.command.target;
    KeyBox& box = setup.header.box;
    const uint32_t depth = setup.stage == Stage::Compute ? workgroup_size(target_, work)[2] : 0;
    const bool is_layered =
        depth != 0
            ? uint64_t{work.event.groups[2]} * depth > 1 || (work.event.size_unknown && depth > 1)
            : surface.view_mask > 1 || (surface.layers > 1 && setup.stage == Stage::Fragment);
    if (!is_layered || request_.selection.layer || request_.selection.thread) return;
    const uint32_t first = surface.view_mask != 0
                               ? std::countr_zero(surface.view_mask)
                               : std::max(box.low.z, work.event.first_group[2] * depth);
    box.low.z = box.high.z = first;
    add_warnings(warnings_, {fmt::format("only layer {} is shown; --layer picks another", first)});
  }

  void arm(StageSetup& setup, RecordSpace& space) {
    const ShaderEvent& work = *setup.work;
    const WatchModule& module = *setup.module<WatchModule>();
    choose_layer(setup);
    const bool is_guess = !target_.can_replay() && !knows_extent(work, setup.stage);
    const std::array<uint64_t, 2> extent = is_guess ? guess_extent(target_, work, setup.stage)
                                                    : grid_extent(target_, work, setup.stage);
    const auto [left, top] = request_.origin;
    size_ = {std::max(size_[0] + left, extent[0]) - left,
             std::max(size_[1] + top, extent[1]) - top};
    WatchPart part{.precedence = precedence_in(work, setup.stage), .first_column = left};
    if (is_guess) {
      const uint64_t cells = space.left() / module.cell_words(part);
      size_[0] = std::min(size_[0], cells / std::min<uint64_t>(size_[1], 16));
      size_[1] = std::min(size_[1], cells / size_[0]);
    }
    const std::string& type = module.types[module.type].name;
    if (size_[0] > kMaxValues || size_[1] > kMaxValues ||
        size_[0] * size_[1] * module.types[module.type].words > kMaxValues)
      throw InputError(
          fmt::format("{}x{} cells of {} are more than watch can hold", size_[0], size_[1], type));

    KeyBox& box = setup.header.box;
    box.low.y = std::max(top + top_, box.low.y);
    top_ = box.low.y - top;
    end_ = std::max(std::min(size_[1], box.high.y + uint64_t{1} - top), top_ + uint64_t{1});
    const uint64_t rows =
        std::clamp<uint64_t>(space.left() / (size_[0] * module.cell_words(part)), 1, end_ - top_);
    if (top_ + rows < end_) {
      if (!target_.can_replay())
        throw InputError(
            fmt::format("one run holds only {} rows of {}; select fewer with --rect", rows, type));
      box.high.y = box.low.y + rows - 1;
    }
    part.grid = {static_cast<uint32_t>(size_[0]), static_cast<uint32_t>(rows)};
    if (!target_.can_replay() && !is_guess) {
      const uint64_t fit =
          (space.left() / part.grid.cells() - kElectionWords) / module.seat_words();
      part.seats = std::clamp<uint64_t>(fit, 1, kMaxSeats);
    }
    setup.header.set_part(part);
    setup.header.data = space.allocate(module.data_words(part), std::exchange(best_ranks_, {}));
  }

  /// Returns false if it has to start again.
  bool measure() {
    top_ = 0;
    result_ = {};
    uint64_t overlaps = 0;
    for (;;) {
      ProbedRun run = probe_event(target_, plan_);
      const StageSetup setup = run.stages.at(0);
      const WatchModule& module = *setup.module<WatchModule>();
      const auto part = setup.header.part<WatchPart>();
      if (target_.can_replay() && must_start_again(setup, part)) return false;
      WatchCells cells = module.decode(setup.header, run.records);
      if (cells.undecided != 0 && target_.can_replay()) {
        best_ranks_ = module.best_ranks(setup.header, run.records);
        run = probe_event(target_, plan_);
        cells = module.decode(run.stages[0].header, run.records);
      }
      if (result_.masks.empty()) start_result(setup, run.info, cells);
      result_.info.merge(run.info);
      add_band(cells, part);
      overlaps += part.overlaps;
      top_ += part.grid.height;
      if (top_ < end_) continue;
      if (overlaps > 0 && setup.stage != Stage::Vertex) warn_of_overlaps(setup, overlaps);
      return true;
    }
  }

  bool must_start_again(const StageSetup& setup, const WatchPart& part) {
    if (part.grid.is_too_small()) {
      size_ = {std::max<uint64_t>(size_[0], part.grid.needed_width),
               std::max(size_[1], uint64_t{top_} + part.grid.needed_height)};
      return true;
    }
    const bool needs_primitives = part.overlaps > 0 &&
                                  part.precedence == Precedence::LastPrimitive &&
                                  setup.can_read_primitive && !setup.options.read_primitive;
    ranks_primitives_ |= needs_primitives;
    return needs_primitives;
  }

  void start_result(const StageSetup& setup, const Provenance& info, const WatchCells& first) {
    const WatchModule& module = *setup.module<WatchModule>();
    if (!target_.can_replay() && !knows_extent(*setup.work, setup.stage))
      size_ = {std::max(first.used[0], 1U), top_ + std::max(first.used[1], 1U)};
    result_ = {.info = info,
               .stage = setup.stage,
               .variable = request_.variable,
               .type = module.types[module.type].name,
               .width = static_cast<uint32_t>(size_[0]),
               .height = static_cast<uint32_t>(size_[1]),
               .matched = !request_.selection.narrows()};
    if (request_.line) result_.line = {module.file, request_.line->line};
    name_components(module.types, {module.type}, "", result_.components);
    result_.masks.resize(size_[0] * size_[1]);
    result_.values.assign(result_.masks.size() * result_.components.size(), NAN);
    add_warnings(warnings_, module.warnings);
  }

  void add_band(const WatchCells& cells, const WatchPart& part) {
    const size_t components = result_.components.size();
    for (size_t row = 0; row < part.grid.height && top_ + row < result_.height; ++row) {
      const size_t from = row * part.grid.width, to = (top_ + row) * result_.width;
      std::copy_n(&cells.masks[from], result_.width, &result_.masks[to]);
      std::copy_n(&cells.values[from * components], result_.width * components,
                  &result_.values[to * components]);
    }
    result_.matched |= cells.used[0] != 0;
    if (part.grid.is_too_small())
      warnings_.push_back(fmt::format("invocations beyond {}x{} cells are left out",
                                      part.grid.width, part.grid.height));
    if (cells.undecided != 0)
      warnings_.push_back(
          fmt::format("{} cells have no value: they have too many invocations to tell in one run "
                      "which is shown",
                      cells.undecided));
  }

  void warn_of_overlaps(const StageSetup& setup, uint64_t overlaps) {
    const char* shown = setup.header.part<WatchPart>().precedence != Precedence::LastPrimitive
                            ? "the one that wins the depth test"
                        : setup.options.read_primitive
                            ? "the one with the highest primitive id, whatever its instance,"
                        : setup.stage == Stage::Fragment ? "any one"
                                                         : "the one with the lowest id";
    warnings_.push_back(
        fmt::format("{} invocations share their cell with another; {} is shown", overlaps, shown));
  }

  Target& target_;
  const WatchRequest& request_;
  ProbePlan plan_;
  Watch result_;
  std::vector<std::string> warnings_;
  std::array<uint64_t, 2> size_ = {1, 1};
  /// The first row of the band, and the end of the selected rows.
  uint32_t top_ = 0;
  uint64_t end_ = 0;
  bool ranks_primitives_ = false;
  layer::Words best_ranks_;
};

}  // namespace

Watch run(Target& target, const WatchRequest& request) {
  return retry_if_outputs_change(request.may_recompute, [&](bool recompute) {
    return Watcher(target, request, recompute).run();
  });
}

}  // namespace shaderprobe
