#include "instrument/passes/watch_pass.h"

#include "instrument/passes/cells.h"
#include "instrument/passes/lines.h"
#include "instrument/passes/selection.h"
#include "instrument/passes/taps.h"

namespace shaderprobe {
namespace {

using spirv::Code;
using spirv::Id;
using spirv::Uint;

class WatchPass {
 public:
  WatchPass(Runtime& runtime, const WatchOptions& options)
      : runtime_(runtime),
        options_(options),
        places_(runtime),
        condition_(runtime, places_),
        taps_(runtime, places_),
        rank_(new_word()) {
    condition_.obey_profiling_switch();
  }

  WatchModule run() {
    std::optional<Location> line;
    if (options_.line) line = find_line(runtime_, *options_.line);
    Tap tap = taps_.add(options_.variable, line);
    if (line) tap = latched(tap, *line);
    lower_rank_at_discards();
    const Id finish = runtime_.define_finish(
        [&](Code& code) { code.when(runtime_.matched(code), [&] { write_cell(code, tap); }); });
    runtime_.finish_at_early_ends(finish);
    runtime_.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey& key) {
      code.store(rank_, rank_of(key) | (kKept | kRan));
      condition_.test_inputs(code, entry);
      taps_.read_inputs(code, entry);
      Runtime::call_original(code, entry);
      code.call(finish);
    });
    condition_.check_found();
    return {runtime_.editor.finish(), runtime_.values.types(), tap.type,
            std::string(runtime_.source.source.file_name(line.value_or(Location()))),
            taps_.warnings};
  }

 private:
  static constexpr uint32_t kKept = 1U << 31;
  /// Keeps a rank from being 0. The bits of a depth from 0 to 1 lie below it.
  static constexpr uint32_t kRan = 1U << 30;

  Id new_word() { return runtime_.editor.private_variable(runtime_.editor.uint_type()); }

  /// A copy that takes the tap's value each time that the line has run.
  Tap latched(const Tap& tap, Location line) {
    Tap copy{tap.type, std::vector<Id>(tap.words.size()), new_word()};
    for (Id& word : copy.words) word = new_word();
    const Id latch =
        define_function(runtime_.editor, 1, [&](Code& code, const std::vector<Uint>& in) {
          code.when(in[0].is_not(0U), [&] {
            code.store(copy.mask, code.load_uint(tap.mask));
            for (size_t i = 0; i < tap.words.size(); ++i)
              code.store(copy.words[i], code.load_uint(tap.words[i]));
          });
        });
    probe_after_line(runtime_, line, [&](spirv::Bool ran) {
      ran.code->call(latch, {ran.code->select(ran, 1U, 0U).id});
    });
    return copy;
  }

  Uint rank_of(const InvocationKey& found) const {
    const KeyOf<Uint>& key = found.key;
    const Uint first_sample = key.sample ^ ~0U;
    switch (options_.precedence) {
      case Precedence::Nearest:
        return (found.depth ^ ~0U) & (kRan - 1);
      case Precedence::Farthest:
        return found.depth & (kRan - 1);
      default:
        if (runs_per_primitive(runtime_.entries[0].point.stage)) return first_sample >> 2U;
        return (key.primitive << 6U | (first_sample & 63U)) & (kRan - 1);
    }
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

  void write_cell(Code& code, const Tap& tap) {
    const KeyOf<Uint> key = runtime_.key(code);
    const Uint first_row = runtime_.header(code, HEADER_FIELD(box.low.y));
    with_cell(runtime_, key.x, key.y - first_row, [&](Uint cell) {
      const spirv::Words values = tap.load(code);
      const Uint at = runtime_.header(code, HEADER_FIELD(data)) +
                      cell * static_cast<uint32_t>(kContestWords + values.size());
      const Uint best = compete(runtime_.buffer, at, code.load_uint(rank_),
                                [&] { runtime_.buffer.store_all(at + kContestWords, values); });
      code.when(best.is_not(0U), [&] {
        runtime_.buffer.atomic(spirv::Op::OpAtomicIAdd,
                               runtime_.header_index(code, HEADER_FIELD(matches)), 1U);
      });
    });
  }

  Runtime& runtime_;
  const WatchOptions& options_;
  Places places_;
  ConditionProbes condition_;
  Taps taps_;
  Id rank_;
};

}  // namespace

WatchModule instrument_watch(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const WatchOptions& options) {
  Runtime runtime(module, source, probe);
  return WatchPass(runtime, options).run();
}

}  // namespace shaderprobe
