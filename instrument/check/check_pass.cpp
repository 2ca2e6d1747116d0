#include "instrument/check/check_pass.h"

#include <fmt/format.h>

#include "instrument/check/indices.h"
#include "instrument/check/loop_guard.h"
#include "instrument/check/numbers.h"
#include "instrument/passes/selection.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

void check_block(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                 const spirv::Block& block) {
  reporter.begin_block(&block);
  for (uint32_t position = block.body; position < block.tail; ++position) {
    // Every step lists every site, but most need no code, which a driver would still have to read.
    spirv::Words& added = runtime.editor.before(position + 1);
    const size_t size = added.size();
    const uint32_t reports = reporter.reports();
    check_numbers(runtime, lvalues, reporter, position);
    if (!reporter.is_screening() && reporter.reports() == reports) added.resize(size);
  }
  check_indices(runtime, lvalues, reporter, block);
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
      check_block(runtime, lvalues, reporter, block);
  }
  reporter.begin_block(nullptr);
  const spirv::Id limit = runtime.editor.private_variable(runtime.editor.uint_type());
  const std::vector<uint32_t> unguarded =
      limit_loops(runtime, reporter, limit, options.breaks_loops);
  const spirv::Id finish = reporter.define_end();
  runtime.finish_at_early_ends(finish);
  runtime.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
    code.store(limit, code.select(runtime.armed(code),
                                  runtime.header(code, PART_FIELD(CheckPart, loop_limit)), ~0U));
    reporter.begin(code);
    condition.test_inputs(code, entry);
    Runtime::call_original(code, entry);
    code.call(finish);
  });
  condition.check_found();
  CheckModule result{runtime.editor.finish(), reporter.finish(), options.step, filter.words()};
  for (const uint32_t position : unguarded) {
    const Location at = source.places[position].location;
    result.table.warnings.push_back(
        fmt::format("the loop at {}:{} has no way out, and is not limited",
                    source.source.file_name(at), at.line));
  }
  return result;
}

}  // namespace shaderprobe
