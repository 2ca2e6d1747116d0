#include "instrument/passes/writers_pass.h"

#include <algorithm>

#include "instrument/flow/effects.h"
#include "instrument/passes/byte_offset.h"
#include "instrument/passes/runtime.h"
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

constexpr uint32_t kMaxComparedWords = 64;

Id define_note(Runtime& runtime) {
  return define_function(runtime.editor, 1, [&](Code& code, const std::vector<Uint>& in) {
    code.when(in[0].is_not(0U), [&] {
      const Uint seat = runtime.buffer.atomic(
          Op::OpAtomicIAdd, runtime.header_index(code, PART_FIELD(WritersPart, count)), 1U);
      code.when(seat < WritersPart::kRoom, [&] {
        spirv::Words words;
        for (const Uint word : runtime.key(code).words()) words.push_back(word.id);
        runtime.buffer.store_all(runtime.header(code, HEADER_FIELD(data)) + seat * kKeyWords,
                                 words);
      });
    });
  });
}

void probe_write(Runtime& runtime, uint32_t position, Id note) {
  const Module& module = runtime.module;
  const Instruction& in = module[position];
  const Instruction& texel = module.definition(access_of(module, in).written);
  const bool is_atomic_texel = texel.op() == Op::OpImageTexelPointer;
  const bool is_image = in.op() == Op::OpImageWrite || is_atomic_texel;
  if (!is_image && in.op() != Op::OpStore) return;
  const Id compared =
      is_atomic_texel ? texel[kSecondOperand] : in[is_image ? kWriteCoordinate : kStoreValue];
  if (runtime.values.words(module.type_of(compared)) - 1 >= kMaxComparedWords) return;
  Code code(runtime.editor, position);
  spirv::Words words;
  runtime.values.flatten(code, compared, module.type_of(compared), words);
  const auto wanted = [&](uint32_t i) {
    return runtime.header(code, PART_FIELD(WritersPart, wanted) + i);
  };
  Bool matches = code.truth(is_image);
  for (uint32_t i = 0; i < words.size(); ++i) {
    const Uint word{&code, words[i]};
    matches = is_image ? matches & wanted(std::min(i, 2U)).is(word) : matches | wanted(0).is(word);
  }
  if (const auto offset = is_image ? std::nullopt : byte_offset(runtime, code, in[kStorePointer]))
    matches = matches & (wanted(1) - *offset < WritersPart::reach_of(words.size()));
  code.call(note, {code.select(matches, 1U, 0U).id});
}

}  // namespace

std::vector<Key> WritersModule::decode(const StageHeader& header, const Records& records) {
  std::vector<Key> keys;
  for (uint32_t i = 0; i < std::min(header.part<WritersPart>().count, WritersPart::kRoom); ++i)
    keys.push_back(records.get<Key>(header.data + i * kKeyWords));
  return keys;
}

WritersModule instrument_writers(const Module& module, const SourceMap& source,
                                 const ProbeOptions& probe, const Id& variable) {
  Runtime runtime(module, source, probe);
  const Id note = define_note(runtime);
  const Id wanted = memory_of(module, variable);
  for (const Function* function : runtime.functions) {
    for (uint32_t position = function->first; position < function->last; ++position) {
      const Id written = access_of(module, module[position]).written;
      const Id memory = written != 0 ? memory_of(module, written) : 0;
      const bool is_parameter = module.definition(memory).op() == Op::OpFunctionParameter &&
                                spirv::storage_of(module, memory) != StorageClass::Function;
      if (written != 0 && (memory == wanted || is_parameter)) probe_write(runtime, position, note);
    }
  }
  runtime.wrap_entries([](Code& code, const Runtime::Entry& entry, const InvocationKey&) {
    Runtime::call_original(code, entry);
  });
  return {runtime.editor.finish()};
}

}  // namespace shaderprobe
