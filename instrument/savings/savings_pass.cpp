#include "instrument/savings/savings_pass.h"

#include "instrument/passes/sums.h"
#include "instrument/savings/guards.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// Finishes an edit, and moves the experiments' spans to where their code is afterwards.
std::unique_ptr<Module> apply_edit(const spirv::Editor& editor, std::vector<Experiment>& list) {
  auto next = std::make_unique<Module>(editor.finish());
  const std::vector<spirv::Editor::Move> moves = editor.moves();
  const uint32_t from = editor.module().functions_start();
  const uint32_t to = next->functions_start();
  for (Experiment& experiment : list) {
    for (CodeSpan& span : experiment.spans)
      span = {to + moves[span.begin - from].instruction, to + moves[span.end - from].insertions};
  }
  return next;
}

/// The 32-bit float colour with the lowest location that the shader uses, or 0.
Id first_colour(const Module& module, const Runtime::Entry& entry) {
  std::map<uint32_t, Id> colours;
  for (const auto& [variable, indices] : entry.behaviour.variables) {
    const auto location = module.decoration(variable, spv::Decoration::Location);
    const Instruction* type = &module.definition(module.pointee(module.type_of(variable)));
    if (type->op() == Op::OpTypeArray) type = &module.definition((*type)[kElementType]);
    if (type->op() == Op::OpTypeVector) type = &module.definition((*type)[kElementType]);
    if (location && spirv::storage_of(module, variable) == StorageClass::Output &&
        type->op() == Op::OpTypeFloat && (*type)[kScalarBits] == 32)
      colours[*location] = variable;
  }
  return entry.point.stage == Stage::Fragment && !colours.empty() ? colours.begin()->second : 0;
}

void mix_into_colour(Id colour, Uint zero) {
  Code& code = *zero.code;
  spirv::Editor& editor = code.editor();
  const Module& module = editor.module();
  spirv::Words chain = {colour};
  for (Id type = module.pointee(module.type_of(colour)); type != editor.float_type();
       type = module.definition(type)[kElementType])
    chain.push_back(editor.constant(0));
  const Id red =
      chain.size() == 1
          ? colour
          : code.value(Op::OpAccessChain,
                       editor.pointer_type(StorageClass::Output, editor.float_type()), chain);
  const Uint bits = code.uint(Op::OpBitcast, {code.value(Op::OpLoad, editor.float_type(), {red})});
  code.statement(Op::OpStore,
                 {red, code.value(Op::OpBitcast, editor.float_type(), {(bits ^ zero).id})});
}

void count_blocks(Runtime& runtime, const Sums& sums, const std::vector<Id>& labels) {
  for (uint32_t index = 0; index < labels.size(); ++index) {
    for (const Function* function : runtime.functions) {
      const auto block = function->block_index.find(labels[index]);
      if (block == function->block_index.end()) continue;
      Code code(runtime.editor, function->blocks[block->second].body);
      sums.add(code.number(index), 1U);
    }
  }
}

ProfileModule wrap_experiments(const Module& module, const SourceMap& source, ProbeOptions probe,
                               const ExperimentVariables& variables,
                               const std::vector<Id>& counted) {
  // The counts have shown whether loops are cut, and no test for that should be timed.
  probe.driver_caps_loops = false;
  // Its functions have their ids, which is all that the runtime asks the source about.
  Runtime runtime(module, source, probe);
  const Id colour = first_colour(module, runtime.entries.at(0));
  std::optional<Sums> sums;
  Id finish = 0;
  if (!counted.empty()) {
    count_blocks(runtime, sums.emplace(runtime, static_cast<uint32_t>(counted.size())), counted);
    runtime.finish_at_early_ends(finish = sums->define_finish());
  } else if (colour != 0) {
    probe.early_tests = EarlyTests::AsDeclared;
  }
  runtime.wrap_entries([&](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
    const Uint zero = runtime.header(code, HEADER_FIELD(zero));
    code.store(variables.zero, zero);
    code.store(variables.chosen, runtime.header(code, PART_FIELD(ProfilePart, experiment)));
    if (sums) sums->begin(code);
    Runtime::call_original(code, entry);
    if (sums) return code.call(finish);
    const Uint nothing = code.load_uint(variables.sink) & zero;
    if (colour != 0) return mix_into_colour(colour, nothing);
    code.when(nothing.is_not(0U), [&] {
      runtime.buffer.store(runtime.header_index(code, HEADER_FIELD(zero)), nothing);
    });
  });
  return {.words = runtime.editor.finish(), .sums = static_cast<uint32_t>(counted.size())};
}

}  // namespace

/// Each experiment is an edit of its own, outermost first. So an inner one finds plain code.
ProfileModule instrument_experiments(const Module& module, const SourceMap& source,
                                     const ProbeOptions& probe, const Experiments& experiments) {
  const Stage stage = chosen_entry_points(module, probe).at(0)->stage;
  std::vector<Experiment> list = experiments.list;
  spirv::Editor first(module);
  const auto variable = [&] { return first.private_variable(first.uint_type()); };
  const ExperimentVariables variables{variable(), variable(), variable()};
  prepare_for_guards(first);
  std::unique_ptr<Module> current = apply_edit(first, list);
  for (uint32_t index = 0; index < list.size(); ++index) {
    spirv::Editor editor(*current);
    guard_spans(editor, variables, stage, list[index], experiments.is_fixed ? 0 : index + 1);
    std::unique_ptr<Module> next = apply_edit(editor, list);
    current.swap(next);
  }
  return wrap_experiments(*current, source, probe, variables, experiments.counted);
}

}  // namespace shaderprobe
