#include "instrument/passes/watch_pass.h"

#include <cmath>
#include "instrument/passes/cells.h"
#include "instrument/passes/lines.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/variable_mirrors.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

class WatchPass {
 public:
  WatchPass(Runtime& runtime, const WatchOptions& options)
      : runtime_(runtime),
        options_(options),
        lvalues_(runtime),
        condition_(runtime, lvalues_),
        mirrors_(runtime, lvalues_),
        rank_(new_word()) {
    condition_.follow_profiling_switch();
  }

  WatchModule run() {
    std::optional<Location> line;
    if (options_.line) line = find_line(runtime_, *options_.line);
    VariableMirror mirror = mirrors_.add(options_.variable, line);
    if (line) mirror = latched(mirror, *line);
    lower_rank_at_discards();
    const Id finish = runtime_.define_finish(
        [&](Code& code) { code.when(runtime_.matched(code), [&] { write_cell(code, mirror); }); });
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      code.store(rank_, rank_of(code, key) | (kKept | kRan));
      condition_.test_inputs(code, entry);
      mirrors_.read_inputs(code, entry);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    condition_.check_found();
    return {runtime_.editor.finish(), runtime_.values.types(), mirror.type,
            std::string(runtime_.source.source.file_name(line.value_or(Location()))),
            mirrors_.warnings};
  }

 private:
  static constexpr uint32_t kKept = 1U << 31;
  /// Keeps a rank from being 0. The bits of a depth from 0 to 1 lie below it.
  static constexpr uint32_t kRan = 1U << 30;

  Id new_word() { return runtime_.editor.private_variable(runtime_.editor.uint_type()); }

  /// A copy that takes the tap's value each time that the line has run.
  VariableMirror latched(const VariableMirror& mirror, Location line) {
    VariableMirror copy{mirror.type, std::vector<Id>(mirror.words.size()), new_word()};
    for (Id& word : copy.words) word = new_word();
    const Id latch =
        define_function(runtime_.editor, 1, [&](Code& code, const std::vector<Uint>& in) {
          code.when(in[0].is_not(0U), [&] {
            code.store(copy.mask, code.load_uint(mirror.mask));
            for (size_t i = 0; i < mirror.words.size(); ++i)
              code.store(copy.words[i], code.load_uint(mirror.words[i]));
          });
        });
    probe_after_line(runtime_, line, [&](spirv::Bool ran) {
      ran.code->call(latch, {ran.code->select(ran, 1U, 0U).id});
    });
    return copy;
  }

  Uint rank_of(Code& code, const InvocationKey& found) const {
    const Uint precedence = runtime_.header(code, PART_FIELD(WatchPart, precedence));
    const auto is = [&](Precedence wanted) { return precedence.is(spirv::word(wanted)); };
    const Uint first_sample = found.key.sample ^ ~0U;
    const Uint last_primitive = runs_per_primitive(runtime_.entries[0].point.stage)
                                    ? first_sample >> 2U
                                    : found.key.primitive << 6U | (first_sample & 63U);
    const Uint by_depth = code.select(is(Precedence::Nearest), found.depth ^ ~0U, found.depth);
    return code.select(is(Precedence::LastPrimitive), last_primitive, by_depth) & (kRan - 1);
  }

  void lower_rank_at_discards() {
    for (const spirv::Function* function : runtime_.functions) {
      for (uint32_t position = function->first; position < function->last; ++position) {
        if (!spirv::is_discard(runtime_.module[position].op())) continue;
        Code code(runtime_.editor, position);
        code.store(rank_, code.load_uint(rank_) & ~kKept);
      }
    }
  }

  void write_cell(Code& code, const VariableMirror& mirror) {
    const KeyOf<Uint> key = runtime_.key(code);
    const Uint first_row = runtime_.header(code, HEADER_FIELD(box.low.y));
    const Uint first_column = runtime_.header(code, PART_FIELD(WatchPart, first_column));
    with_cell(runtime_, PART_FIELD(WatchPart, grid), key.x - first_column, key.y - first_row,
              [&](Uint cell) {
                const Uint rank = code.load_uint(rank_);
                spirv::Words words = {rank.id};
                spirv::extend(words, mirror.load(code));
                const auto seat_words = static_cast<uint32_t>(words.size());
                const Uint seats = runtime_.header(code, PART_FIELD(WatchPart, seats));
                const Uint at = runtime_.header(code, HEADER_FIELD(data)) +
                                cell * (seats * seat_words + kElectionWords);
                const Uint best = elect(runtime_.buffer, at, rank, seats, [&](Uint seat) {
                  runtime_.buffer.store_all(at + kElectionWords + seat * seat_words, words);
                });
                code.when(best.is_not(0U), [&] {
                  runtime_.buffer.atomic(
                      spirv::Op::OpAtomicIAdd,
                      runtime_.header_index(code, PART_FIELD(WatchPart, overlaps)), 1U);
                });
              });
  }

  Runtime& runtime_;
  const WatchOptions& options_;
  LValues lvalues_;
  ConditionProbes condition_;
  VariableMirrors mirrors_;
  Id rank_;
};

}  // namespace

WatchCells WatchModule::decode(const StageHeader& header, const Records& records) const {
  const auto part = header.part<WatchPart>();
  std::vector<Part> scalars;
  for_each_scalar(types, {type}, [&](Part scalar) { scalars.push_back(scalar); });
  WatchCells cells{.values = std::vector<double>(part.grid.cells() * scalars.size(), NAN),
                   .masks = std::vector<uint32_t>(part.grid.cells())};
  const auto data = records.at(header.data, data_words(part));
  Value value{type};
  for (uint32_t cell = 0; cell < cells.masks.size(); ++cell) {
    const auto all = data.subspan(cell * cell_words(part), cell_words(part));
    const uint32_t best_rank = all[0];
    if (best_rank == 0) continue;
    cells.used = {std::max(cells.used[0], cell % part.grid.width + 1), cell / part.grid.width + 1};
    auto seat = all.subspan(kElectionWords);
    while (!seat.empty() && seat[0] != best_rank) seat = seat.subspan(seat_words());
    cells.undecided += seat.empty() ? 1 : 0;
    if (seat.empty()) continue;
    const uint32_t written = seat[1];
    value.words.assign(seat.begin() + 2, seat.begin() + seat_words());
    for (size_t i = 0; i < scalars.size(); ++i) {
      if ((written >> scalars[i].offset & 1) == 0) continue;
      cells.masks[cell] |= 1U << i;
      cells.values[cell * scalars.size() + i] = std::visit(
          [](auto number) { return static_cast<double>(number); }, value.scalar(types, scalars[i]));
    }
  }
  return cells;
}

std::vector<uint32_t> WatchModule::best_ranks(const StageHeader& header,
                                              const Records& records) const {
  const auto part = header.part<WatchPart>();
  const auto data = records.at(header.data, data_words(part));
  std::vector<uint32_t> ranks(data.size());
  for (size_t i = 0; i < ranks.size(); i += cell_words(part)) ranks[i] = data[i];
  return ranks;
}

WatchModule instrument_watch(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const WatchOptions& options) {
  Runtime runtime(module, source, probe);
  return WatchPass(runtime, options).run();
}

}  // namespace shaderprobe
