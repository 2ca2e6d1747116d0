#include "instrument/passes/stopwatch.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// The bits of a signalling NaN, which arithmetic does not produce.
constexpr uint32_t kUnlikely = 0x7FA3B1C5;
constexpr uint32_t kMaxAwaitedWords = 16;
/// Ends the wait even if the clock stands still.
constexpr uint32_t kMaxSettleReads = 1U << 18;

}  // namespace

Stopwatch::Stopwatch(Runtime& runtime, const ClockOptions& options,
                     const std::function<void(Uint, Uint)>& charge)
    : runtime_(runtime),
      options_(options),
      probing_(runtime.editor.private_variable(runtime.editor.bool_type())),
      last_(runtime.editor.private_variable(runtime.editor.uint_type())) {
  runtime.editor.require(spv::Capability::ShaderClockKHR);
  runtime.editor.require_extension("SPV_KHR_shader_clock");
  probe_ = define_function(runtime.editor, 2, [&](Code& code, const std::vector<Uint>& in) {
    code.when(code.load_bool(probing_) & in[1].is_not(kUnlikely), [&] {
      const Uint time = now(code);
      charge(in[0], (time - code.load_uint(last_)) & options.mask);
      code.store(last_, time);
    });
  });
}

Uint Stopwatch::now(Code& code) {
  spirv::Editor& editor = runtime_.editor;
  const spv::Scope scope =
      options_.clock == Clock::Device ? spv::Scope::Device : spv::Scope::Subgroup;
  const Id halves = code.value(Op::OpReadClockKHR, editor.vector_type(editor.uint_type(), 2),
                               {editor.constant(spirv::word(scope))});
  return code.uint(Op::OpCompositeExtract, {halves, 0});
}

void Stopwatch::start(Code& code, Bool probing) {
  code.store(probing_, probing);
  code.store(last_, now(code));
}

void Stopwatch::disable(Code& code) {
  code.store(probing_, code.truth(false));
  runtime_.disarm(code);
}

void Stopwatch::settle(Uint wait, bool is_workgroup) {
  if (!options_.overlaps) return;
  Code& code = *wait.code;
  const Id reads = runtime_.editor.private_variable(runtime_.editor.uint_type());
  const Uint start = now(code);
  code.repeat_while([&] {
    code.add_to(reads, 1U);
    return (((now(code) - start) & options_.mask) < wait) &
           (code.load_uint(reads) < kMaxSettleReads);
  });
  const Id workgroup = runtime_.editor.constant(spirv::word(spv::Scope::Workgroup));
  if (is_workgroup) code.statement(Op::OpControlBarrier, {workgroup, workgroup, code.number(0).id});
}

void Stopwatch::probe(Uint tag, const spirv::Words& results) {
  Uint awaited = tag.code->number(0);
  for (const Id word : results) awaited = awaited + Uint{tag.code, word};
  tag.code->call(probe_, {tag.id, awaited.id});
}

spirv::Words Stopwatch::words_of(Code& code, const LValues& lvalues,
                                 const std::vector<Write>& values) {
  spirv::Words words;
  // One more use of a value can change how the driver rounds it, so none is added without need.
  if (!options_.overlaps) return words;
  for (const Write& value : values) {
    if (runtime_.values.words(value.lvalue.type) - 1 >= kMaxAwaitedWords) continue;
    runtime_.values.flatten(code, lvalues.value_of(code, value), value.lvalue.type, words);
  }
  return words;
}

spirv::Words Stopwatch::passed_words(Code& code, const LValues& lvalues, uint32_t position) {
  const spirv::Instruction& in = runtime_.module[position];
  if (in.op() == Op::OpReturnValue) {
    return words_of(code, lvalues,
                    {{{.type = runtime_.module.type_of(in[kReturnedValue])}, in[kReturnedValue]}});
  }
  const bool is_call =
      in.op() == Op::OpFunctionCall && runtime_.module.function(in[kCallee]) != nullptr;
  return is_call ? words_of(code, lvalues, lvalues.arguments(position)) : spirv::Words();
}

spirv::Words Stopwatch::output_words(Code& code, const LValues& lvalues,
                                     const Runtime::Entry& entry) {
  if (entry.point.stage == Stage::Geometry) return {};
  return words_of(code, lvalues, lvalues.interface(entry, spv::StorageClass::Output));
}

}  // namespace shaderprobe
