#include "instrument/check/pending_faults.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {
namespace {

/// An entry is a count, and then a PendingFaults::Fault.
constexpr uint32_t kEntryWords = 2 + PendingFaults::kOperandWords;

}  // namespace

PendingFaults::PendingFaults(spirv::Editor& editor, uint32_t sites)
    : sites_(sites),
      entries_(editor.private_variable(editor.new_type(
          spirv::Op::OpTypeArray, {editor.uint_type(), editor.constant(sites * kEntryWords)}))),
      used_(editor.private_variable(editor.uint_type())) {}

spirv::Id PendingFaults::word(Uint entry, uint32_t offset) const {
  spirv::Editor& editor = entry.code->editor();
  return entry.code->value(spirv::Op::OpAccessChain,
                           editor.pointer_type(spv::StorageClass::Private, editor.uint_type()),
                           {entries_, (entry * kEntryWords + offset).id});
}

// Neither function loops, as a loop's passes would count towards lavapipe's cap.
void PendingFaults::add(Code& code, const Fault& fault) const {
  const Uint used = code.load_uint(used_);
  Uint entry = used;
  for (uint32_t i = 0; i < sites_; ++i)
    entry = code.select(code.load_uint(word(code.number(i), 1)).is(fault[0]), i, entry);
  code.when(
      entry < sites_,
      [&] {
        code.add_to(word(entry, 0), 1U);
        code.when(entry.is(used), [&] {
          for (uint32_t i = 0; i < fault.size(); ++i) code.store(word(entry, 1 + i), fault[i]);
          code.store(used_, used + 1U);
        });
      },
      [&] { code.store(used_, sites_ + 1); });
}

void PendingFaults::for_each(Code& code,
                             const std::function<void(Code&, const Fault&, Uint)>& use) const {
  const spirv::Id one =
      define_function(code.editor(), 1, [&](Code& own, const std::vector<Uint>& in) {
        own.when(in[0] < own.load_uint(used_), [&] {
          Fault fault;
          for (uint32_t i = 1; i < kEntryWords; ++i) fault.push_back(own.load_uint(word(in[0], i)));
          use(own, fault, own.load_uint(word(in[0], 0)));
        });
      });
  for (uint32_t i = 0; i < sites_; ++i) code.call(one, {code.number(i).id});
}

}  // namespace shaderprobe
