#include "instrument/check/check_pass.h"

#include <fmt/format.h>

#include "instrument/check/derivatives.h"
#include "instrument/check/domains.h"
#include "instrument/check/indices.h"
#include "instrument/check/loop_guard.h"
#include "instrument/check/numbers.h"
#include "instrument/check/races.h"
#include "instrument/check/texels.h"
#include "instrument/check/unwritten.h"
#include "instrument/passes/selection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

void check_block(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                 const spirv::Block& block, const CheckOptions& options) {
  const auto wants = [&](Fault fault) { return options.kinds.contains(fault); };
  reporter.begin_block(&block);
  for (uint32_t position = block.body; position < block.tail; ++position) {
    // Every step lists every site, but most need no code, which a driver would still have to read.
    spirv::Words& added = runtime.editor.before(position + 1);
    const size_t size = added.size();
    const uint32_t reports = reporter.reports();
    if (wants(Fault::Nan) || wants(Fault::Infinity) || wants(Fault::DivisionByZero))
      check_numbers(runtime, lvalues, reporter, position);
    if (wants(Fault::Undefined))
      check_domain(runtime, lvalues, reporter, position, wants(Fault::Nan));
    if (wants(Fault::Precision)) check_precision(runtime, lvalues, reporter, position);
    if (options.rules.contains(FaultRule::Texel)) check_texel(runtime, reporter, position);
    if (!reporter.is_screening() && reporter.reports() == reports) added.resize(size);
  }
  if (wants(Fault::OutOfBounds)) check_indices(runtime, lvalues, reporter, block, options.bound);
}

/// The faults' values, or else the inputs that the options name.
TaintTracker::Sources followed_values(const Runtime& runtime, const FaultReporter& reporter,
                                      const CheckOptions& options) {
  if (options.followed_inputs.empty()) return reporter.marked_values();
  TaintTracker::Sources sources;
  for (size_t index = 0; index < options.followed_inputs.size(); ++index) {
    const auto [input, scalars] = options.followed_inputs[index];
    for (uint32_t scalar = 0; scalar < 32 && TaintTracker::can_follow(runtime, input); ++scalar) {
      sources.variables[input].resize(32);
      sources.variables[input][scalar] |= (scalars >> scalar & 1) << index % 32;
    }
  }
  return sources;
}

std::vector<uint32_t> limit_loops(Runtime& runtime, FaultReporter& reporter, spirv::Id limit,
                                  bool breaks) {
  std::map<uint32_t, uint32_t> numbers;
  const auto on_break = [&](uint32_t position, spirv::Bool breaking) {
    Code& code = *breaking.code;
    const std::vector<FaultReporter::Operand> operands = {
        {"limit", code.load_uint(limit).id, runtime.editor.uint_type()}};
    uint32_t& number = numbers[position];
    if (number == 0) number = reporter.add(position, {Fault::LoopLimit, false, "loop"}, operands);
    // What follows a broken loop is not what the shader would have done.
    reporter.report(number, code.select(breaking, number, 0U), operands, true);
  };
  return guard_loops(runtime.editor, runtime.functions,
                     {[&](Code& code) { return code.load_uint(limit); }, on_break, !breaks});
}

}  // namespace

uint64_t CheckModule::data_words(const CheckPart& part) const {
  if (step == CheckOptions::Step::Record) return table.words + part.mask.cells();
  return step == CheckOptions::Step::Locate ? table.bit_words() + arm_words : 0;
}

std::vector<RecordedFault> CheckModule::decode(const StageHeader& header,
                                               const Records& records) const {
  std::vector<RecordedFault> faults;
  for (const FaultSite& site : table.sites) {
    const auto record = records.get<FaultRecord>(header.data + site.offset);
    if (record.election.seats_taken == 0) continue;
    faults.push_back({&site, uint64_t{record.count[1]} << 32 | record.count[0], record.key});
    uint32_t at = header.data + site.offset + kFaultRecordWords;
    for (const FaultSite::Operand& operand : site.operands) {
      const auto own = records.at(at, table.types[operand.type].words);
      faults.back().operands.push_back({operand.type, {own.begin(), own.end()}});
      at += own.size();
    }
  }
  return faults;
}

std::vector<uint32_t> CheckModule::best_ranks(const StageHeader& header,
                                              const Records& records) const {
  std::vector<uint32_t> ranks(table.words);
  for (const FaultSite& site : table.sites) {
    const size_t at = site.offset + offsetof(FaultRecord, election.best_rank) / 4;
    ranks[at] = records.get<uint32_t>(header.data + at);
  }
  return ranks;
}

CheckModule instrument_check(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const CheckOptions& options) {
  Runtime runtime(module, source, probe);
  const LValues lvalues(runtime);
  ConditionProbes condition(runtime, lvalues);
  condition.follow_profiling_switch();
  const BlockFilter filter(runtime, options.arms);
  FaultReporter reporter(runtime, options, filter);
  for (const spirv::Function* function : runtime.functions) {
    for (const spirv::Block& block : function->blocks)
      check_block(runtime, lvalues, reporter, block, options);
  }
  reporter.begin_block(nullptr);
  // The sites of races come first in a run of their own, as an access's number is its site's.
  std::optional<RaceCheck> races;
  std::optional<UnwrittenCheck> unwritten;
  std::optional<DerivativeCheck> derivatives;
  std::optional<TaintTracker> values;
  if (options.kinds.contains(Fault::Race)) races.emplace(runtime, lvalues, reporter);
  if (options.kinds.contains(Fault::Unwritten))
    unwritten.emplace(runtime, lvalues, reporter, options);
  if (options.kinds.contains(Fault::DivergentDerivative)) derivatives.emplace(runtime, reporter);
  if (options.follows_values)
    values.emplace(runtime, followed_values(runtime, reporter, options),
                   [&](uint32_t, TaintTracker::Sink, Uint marks) { reporter.note_reached(marks); });
  const spirv::Id limit = runtime.editor.private_variable(runtime.editor.uint_type());
  const std::vector<uint32_t> unguarded =
      limit_loops(runtime, reporter, limit, options.breaks_loops);
  // These add sites, which the function at the ends must know of.
  std::map<const Runtime::Entry*, Id> endings;
  for (const Runtime::Entry& entry : runtime.entries) {
    endings[&entry] = define_function(runtime.editor, 0, [&](Code& code, const std::vector<Uint>&) {
      if (derivatives) derivatives->end(code);
      if (unwritten) unwritten->end(code, entry);
      if (options.rules.contains(FaultRule::TargetFormat))
        check_output_ranges(runtime, lvalues, reporter, code, entry);
      for (const Id output : values ? entry.point.interface : std::vector<Id>()) {
        if (spirv::storage_of(module, output) != StorageClass::Output) continue;
        if (const Id marks = TaintTracker::joined(code, values->marks_of_variable(code, output)))
          reporter.note_reached({&code, marks});
      }
    });
  }
  const spirv::Id finish = reporter.define_end();
  runtime.finish_at_early_ends(finish);
  runtime.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
    code.store(limit, code.select(runtime.armed(code),
                                  runtime.header(code, PART_FIELD(CheckPart, loop_limit)), ~0U));
    reporter.begin(code);
    condition.test_inputs(code, entry);
    if (races) races->begin(code, entry);
    if (unwritten) unwritten->begin(code);
    if (values) values->begin(code);
    Runtime::call_original(code, entry);
    code.call(endings.at(&entry));
    code.call(finish);
  });
  condition.check_found();
  CheckModule result{runtime.editor.finish(), reporter.finish(), options.step, filter.words()};
  if (unwritten) result.table.unwritten = unwritten->names;
  if (races)
    std::tie(result.table.shadow_words, result.table.race_gap) =
        std::pair(races->shadow_words(), races->gap);
  for (const uint32_t position : unguarded) {
    const Location at = source.places[position].location;
    result.table.warnings.push_back(
        fmt::format("the loop at {}:{} has no way out, and is not limited",
                    source.source.file_name(at), at.line));
  }
  return result;
}

}  // namespace shaderprobe
