#include "replay/analysis/watch.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

namespace shaderprobe {
namespace {

/// A larger grid is read in bands of rows.
constexpr uint64_t kMostBandWords = 1U << 25;
constexpr uint64_t kMostValues = 1U << 27;

void name_components(const TypeTable& types, Part whole, const std::string& name,
                     std::vector<std::string>& names) {
  const Type& type = types[whole.type];
  if (type.is_scalar()) return names.push_back(name);
  for (uint32_t i = 0; i < type.part_count(); ++i)
    name_components(types, part_of(types, whole, i), name + part_name(type, i), names);
}

class Watcher {
 public:
  Watcher(Session& session, const WatchRequest& request, bool recompute)
      : session_(session),
        request_(request),
        work_(session.work(request.event)),
        options_{request.variable, request.line},
        result_{Provenance::of(session, request.event)} {
    if (request.selection.stages.size() > 1) throw InputError("watch shows one stage");
    result_.stage = single_stage_for(session, work_, request.selection);
    result_.variable = request.variable;
    set_up_stage();
    setup_.options.recompute = recompute;
    const std::array<uint64_t, 2> extent = grid_extent(session, work_, result_.stage);
    size_ = {std::max<uint64_t>(extent[0], 1), std::max<uint64_t>(extent[1], 1)};
  }

  Watch run() {
    // The grid may turn out too small, and cells may turn out to have several invocations.
    for (int attempt = 0; !measure(); ++attempt) {
      if (attempt == 3)
        throw ReplayError("the event's invocations differ from one replay to the next");
    }
    if (contested_ > 0 && result_.stage != Stage::Vertex) warn_of_contest();
    if (result_.stage == Stage::Fragment) {
      result_.about.fidelity.note_shown(
          {request_.selection.pixels.value_or(PixelBox{0, 0, result_.width, result_.height})});
    }
    return std::move(result_);
  }

 private:
  void set_up_stage() {
    Selection selection = request_.selection;
    const layer::Target& target = work_.command.target;
    const bool is_layered =
        result_.stage == Stage::Compute
            ? uint64_t{work_.event.groups[2]} * workgroup_size(session_, work_)[2] > 1
            : target.view_mask > 1 || (target.layers > 1 && result_.stage == Stage::Fragment);
    if (is_layered && !selection.layer && !selection.thread) {
      selection.layer = target.view_mask != 0
                            ? static_cast<uint32_t>(std::countr_zero(target.view_mask))
                            : first_z();
      result_.about.warnings.push_back(
          fmt::format("only layer {} is shown; --layer picks another", *selection.layer));
    }
    setup_ = set_up(session_, work_, result_.stage, selection, true);
    can_read_primitive_ = std::exchange(setup_.options.read_primitive,
                                        selection.primitive && setup_.options.read_primitive);
    add_warnings(result_.about.warnings, {keep_early_tests(setup_, work_).value_or("")});
    add_warnings(result_.about.warnings, {warn_of_hidden_values(setup_, work_)});
  }

  uint32_t first_z() {
    if (result_.stage != Stage::Compute) return 0;
    const uint32_t group = request_.selection.workgroup.value_or(work_.event.first_group)[2];
    return group * workgroup_size(session_, work_)[2];
  }

  /// Returns whether that changed the probes.
  bool rank_by_visibility() {
    if (std::exchange(is_ranked_, true) || result_.stage != Stage::Fragment) return false;
    const std::string test =
        work_.has_tests() && work_.command.depth.test && work_.command.depth.write
            ? session_.state(work_.event.id).at("depth").at("compare").get<std::string>()
            : "";
    if (test.starts_with("Less")) options_.precedence = Precedence::Nearest;
    if (test.starts_with("Greater")) options_.precedence = Precedence::Farthest;
    if (options_.precedence == Precedence::LastPrimitive)
      setup_.options.read_primitive = can_read_primitive_;
    return true;
  }

  void start_grid(const WatchModule& module) {
    result_.type = module.types[module.type].name;
    if (request_.line) result_.line = {module.file, request_.line->line};
    result_.components.clear();
    name_components(module.types, {module.type}, "", result_.components);
    if (size_[0] > kMostValues || size_[1] > kMostValues ||
        size_[0] * size_[1] * result_.components.size() > kMostValues)
      throw InputError(fmt::format("{}x{} cells of {} are more than watch can hold", size_[0],
                                   size_[1], result_.type));
    result_.width = static_cast<uint32_t>(size_[0]);
    result_.height = static_cast<uint32_t>(size_[1]);
    result_.masks.assign(size_[0] * size_[1], 0);
    result_.values.assign(result_.masks.size() * result_.components.size(), NAN);
    result_.about.fidelity = {};
    result_.matched = !request_.selection.narrows();
    contested_ = 0;
    add_warnings(result_.about.warnings, module.warnings);
  }

  bool measure() {
    const std::shared_ptr<const WatchModule> module =
        setup_.shader->watched(setup_.options, options_);
    start_grid(*module);
    const uint64_t room = std::min(kMostBandWords, session_.buffer_limit()) - 2 * kSlotWords;
    const auto rows =
        static_cast<uint32_t>(std::max<uint64_t>(room / (size_[0] * module->cell_words()), 1));
    const KeyBox& box = setup_.header.box;
    for (uint32_t top = box.low.y; top < result_.height && top <= box.high.y; top += rows) {
      if (!measure_band(*module, top, std::min(rows, result_.height - top))) return false;
    }
    return true;
  }

  bool measure_band(const WatchModule& module, uint32_t top, uint32_t rows) {
    ProbeRequest probes{.events = {{&work_}}};
    const uint64_t words = size_[0] * rows * module.cell_words();
    StageHeader header = setup_.header;
    header.data = probes.allocate(words);
    header.width = result_.width;
    header.height = rows;
    header.box.low.y = top;
    header.box.high.y = std::min(header.box.high.y, top + rows - 1);
    probes.events[0].stages = {setup_.probe(module.words, header)};
    const StageHeader found = session_.probe(probes).headers[0][0];
    if (found.needed_width > size_[0]) {
      size_[0] = found.needed_width;
      return false;
    }
    if (found.matches > 0 && rank_by_visibility()) return false;
    const std::vector<layer::Range> all = {{header.data, static_cast<uint32_t>(words)}};
    layer::Words cells = session_.read(all);
    if (found.matches > 0 && result_.stage != Stage::Vertex) {
      for (size_t i = 0; i < cells.size(); ++i)
        cells[i] = i % module.cell_words() == 0 ? cells[i] : 0;
      probes.uploads = {{header.data, std::move(cells)}};
      session_.probe(probes);
      cells = session_.read(all);
    }
    contested_ += found.matches;
    result_.about.fidelity.merge(session_.check_fidelity());
    decode(module, cells, size_t{top} * result_.width);
    return true;
  }

  void decode(const WatchModule& module, std::span<const uint32_t> words, size_t cell) {
    std::vector<Part> parts;
    for_each_scalar(module.types, {module.type}, [&](Part part) { parts.push_back(part); });
    Value value{module.type};
    for (; !words.empty(); words = words.subspan(module.cell_words()), ++cell) {
      result_.matched |= words[0] != 0;
      const uint32_t mask = words[kContestWords];
      value.words.assign(words.begin() + kContestWords + 1, words.begin() + module.cell_words());
      for (size_t i = 0; mask != 0 && i < parts.size(); ++i) {
        if ((mask >> parts[i].offset & 1) == 0) continue;
        result_.masks[cell] |= 1U << i;
        result_.values[cell * parts.size() + i] =
            std::visit([](auto number) { return static_cast<double>(number); },
                       value.scalar(module.types, parts[i]));
      }
    }
  }

  void warn_of_contest() {
    const char* shown = options_.precedence != Precedence::LastPrimitive
                            ? "the one that wins the depth test"
                        : setup_.options.read_primitive
                            ? "the one with the highest primitive id, whatever its instance,"
                        : result_.stage == Stage::Fragment ? "any one"
                                                           : "the one with the lowest id";
    result_.about.warnings.push_back(fmt::format(
        "{} invocations share their cell with another; {} is shown", contested_, shown));
  }

  Session& session_;
  const WatchRequest& request_;
  Work work_;
  WatchOptions options_;
  Watch result_;
  StageSetup setup_{};
  std::array<uint64_t, 2> size_{};
  bool can_read_primitive_ = false;
  bool is_ranked_ = false;
  uint64_t contested_ = 0;
};

}  // namespace

Watch watch(Session& session, const WatchRequest& request) {
  return faithfully(request.may_recompute,
                    [&](bool recompute) { return Watcher(session, request, recompute).run(); });
}

}  // namespace shaderprobe
