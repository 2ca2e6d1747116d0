#include "instrument/passes/check_pass.h"

#include <fmt/format.h>

#include "instrument/check/indices.h"
#include "instrument/check/loop_guard.h"
#include "instrument/check/numbers.h"
#include "instrument/error.h"

namespace shaderprobe {
namespace {

using spirv::Code;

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

CheckModule instrument_check(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const CheckOptions& options) {
  Runtime runtime(module, source, probe);
  if (runtime.needs_match()) throw InputError("check takes no --when and no --marked");
  const Places places(runtime);
  FaultReporter reporter(runtime, options);
  for (const spirv::Function* function : runtime.functions) {
    for (const spirv::Block& block : function->blocks) {
      for (uint32_t position = block.body; position < block.tail; ++position)
        check_numbers(runtime, places, reporter, position);
      check_indices(runtime, places, reporter, block);
    }
  }
  const spirv::Id limit = runtime.editor.private_variable(runtime.editor.uint_type());
  const std::vector<uint32_t> unguarded =
      limit_loops(runtime, reporter, limit, options.breaks_loops);
  const spirv::Id finish = reporter.define_end();
  runtime.finish_at_early_ends(finish);
  runtime.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
    code.store(limit, code.select(runtime.armed(code),
                                  runtime.header(code, HEADER_FIELD(loop_limit)), ~0U));
    reporter.begin(code);
    Runtime::call_original(code, entry);
    code.call(finish);
  });
  CheckModule result{runtime.editor.finish(), reporter.finish()};
  for (const uint32_t position : unguarded) {
    const Location at = source.places[position].location;
    result.table.warnings.push_back(
        fmt::format("the loop at {}:{} has no way out, and is not limited",
                    source.source.file_name(at), at.line));
  }
  return result;
}

}  // namespace shaderprobe
