#include "instrument/passes/stopwatch.h"

namespace shaderprobe {

using spirv::Code;
using spirv::Id;
using spirv::Op;
using spirv::Uint;

namespace {

/// The bits of a signalling NaN, which arithmetic does not produce.
constexpr uint32_t kUnlikely = 0x7FA3B1C5;
constexpr uint32_t kMaxAwaitedWords = 16;

}  // namespace

Stopwatch::Stopwatch(Runtime& runtime, const ClockOptions& options,
                     const std::function<void(Uint, Uint)>& charge)
    : runtime_(runtime),
      clock_(options.clock),
      running_(runtime.editor.private_variable(runtime.editor.bool_type())),
      last_(runtime.editor.private_variable(runtime.editor.uint_type())) {
  runtime.editor.require(spv::Capability::ShaderClockKHR);
  runtime.editor.require_extension("SPV_KHR_shader_clock");
  probe_ = define_function(runtime.editor, 2, [&](Code& code, const std::vector<Uint>& in) {
    code.when(code.load_bool(running_) & in[1].is_not(kUnlikely), [&] {
      const Uint time = now(code);
      charge(in[0], (time - code.load_uint(last_)) & options.mask);
      code.store(last_, time);
    });
  });
}

Uint Stopwatch::now(Code& code) {
  spirv::Editor& editor = runtime_.editor;
  const spv::Scope scope = clock_ == Clock::Device ? spv::Scope::Device : spv::Scope::Subgroup;
  const Id halves = code.value(Op::OpReadClockKHR, editor.vector_type(editor.uint_type(), 2),
                               {editor.constant(spirv::word(scope))});
  return code.uint(Op::OpCompositeExtract, {halves, 0});
}

void Stopwatch::start(Code& code) {
  code.store(running_, code.truth(true));
  code.store(last_, now(code));
}

void Stopwatch::disable(Code& code) {
  code.store(running_, code.truth(false));
  runtime_.disarm(code);
}

void Stopwatch::probe(Uint tag, const spirv::Words& results) {
  Uint awaited = tag.code->number(0);
  for (const Id word : results) awaited = awaited + Uint{tag.code, word};
  tag.code->call(probe_, {tag.id, awaited.id});
}

spirv::Words Stopwatch::returned_words(Code& code, uint32_t position) {
  const spirv::Instruction& in = runtime_.module[position];
  const Id type = in.op() == Op::OpReturnValue ? runtime_.module.type_of(in[1]) : 0;
  spirv::Words words;
  if (runtime_.values.words(type) - 1 < kMaxAwaitedWords) {
    runtime_.values.flatten(code, in[1], type, words);
  }
  return words;
}

spirv::Words Stopwatch::output_words(Code& code, const Places& places,
                                     const Runtime::Entry& entry) {
  spirv::Words words;
  if (entry.point.stage == Stage::Geometry) return words;
  for (const Write& output : places.interface(entry, spv::StorageClass::Output)) {
    if (runtime_.values.words(output.place.type) - 1 >= kMaxAwaitedWords) continue;
    runtime_.values.flatten(code, places.value_of(code, output), output.place.type, words);
  }
  return words;
}

}  // namespace shaderprobe
