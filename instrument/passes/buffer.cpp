#include "instrument/passes/buffer.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

/// Specialisation constants, so that the module does not depend on where the buffer lies.
Id address_constant(spirv::Editor& editor) {
  spirv::Words halves;
  for (const uint32_t spec_id : {kAddressLowSpecId, kAddressHighSpecId}) {
    halves.push_back(editor.global(Op::OpSpecConstant, editor.uint_type(), {0}));
    editor.decorate(halves.back(), spv::Decoration::SpecId, {spec_id});
  }
  return editor.global(Op::OpSpecConstantComposite, editor.vector_type(editor.uint_type(), 2),
                       halves);
}

}  // namespace

RecordBuffer::RecordBuffer(spirv::Editor& editor, const ProbeOptions& options)
    : editor_(editor),
      options_(options),
      storage_(options.by_address ? spv::StorageClass::PhysicalStorageBuffer
                                  : spv::StorageClass::StorageBuffer) {
  // Device scope needs a feature of its own under the Vulkan memory model.
  if (editor.module().has_capability(spv::Capability::VulkanMemoryModel)) {
    scope_ = spv::Scope::QueueFamily;
  }
  if (options.by_address) {
    editor.require_addresses();
    address_ = address_constant(editor);
  } else if (editor.module().version() < 0x10300) {
    editor.require_extension("SPV_KHR_storage_buffer_storage_class");
  }
  words_ = make_view(editor.uint_type(), 4);
}

RecordBuffer::View RecordBuffer::make_view(Id element, uint32_t bytes) {
  View view{.element = element};
  const Id array = editor_.new_type(Op::OpTypeRuntimeArray, {view.element});
  editor_.decorate(array, spv::Decoration::ArrayStride, {bytes});
  view.block = editor_.new_type(Op::OpTypeStruct, {array});
  editor_.decorate(view.block, spv::Decoration::Block);
  editor_.decorate_member(view.block, 0, spv::Decoration::Offset, 0);
  if (!options_.by_address) {
    view.variable = editor_.variable(storage_, view.block);
    editor_.decorate(view.variable, spv::Decoration::DescriptorSet, {options_.set});
    editor_.decorate(view.variable, spv::Decoration::Binding, {options_.binding});
  }
  return view;
}

Id RecordBuffer::pointer(const View& view, Uint index) {
  Code& code = *index.code;
  const Id base =
      options_.by_address
          ? code.value(Op::OpBitcast, editor_.pointer_type(storage_, view.block), {address_})
          : view.variable;
  return code.value(Op::OpAccessChain, editor_.pointer_type(storage_, view.element),
                    {base, editor_.constant(0), index.id});
}

Uint RecordBuffer::load(Uint index) {
  spirv::Words operands = {pointer(words_, index)};
  if (options_.by_address)
    operands.insert(operands.end(), {word(spv::MemoryAccessMask::Aligned), 4});
  return index.code->uint(Op::OpLoad, operands);
}

const RecordBuffer::View& RecordBuffer::wide_words() {
  if (wide_words_.element != 0) return wide_words_;
  editor_.require(spv::Capability::Int64);
  return wide_words_ = make_view(editor_.uint_type(64), 8);
}

void RecordBuffer::store(const View& view, Uint index, Id value, uint32_t bytes) {
  spirv::Words operands = {pointer(view, index), value};
  if (options_.by_address)
    operands.insert(operands.end(), {word(spv::MemoryAccessMask::Aligned), bytes});
  index.code->statement(Op::OpStore, operands);
}

void RecordBuffer::store(Uint index, Uint::Operand value) {
  store(words_, index, index.code->id_of(value), 4);
}

void RecordBuffer::store_four(Uint index, const spirv::Words& words) {
  Code& code = *index.code;
  const Id vector = editor_.vector_type(editor_.uint_type(), 4);
  // Lavapipe has code for each component of a store, so two are better than four.
  if (options_.int64_atomics) editor_.require(spv::Capability::Int64);
  if (fours_.element == 0)
    fours_ = make_view(
        options_.int64_atomics ? editor_.vector_type(editor_.uint_type(64), 2) : vector, 16);
  Id value = code.value(Op::OpCompositeConstruct, vector, words);
  if (fours_.element != vector) value = code.value(Op::OpBitcast, fours_.element, {value});
  store(fours_, index, value, 16);
}

void RecordBuffer::store_all(Uint first, const spirv::Words& values) {
  for (uint32_t i = 0; i < values.size(); ++i) store(first + i, Uint{first.code, values[i]});
}

Id RecordBuffer::atomic(const View& view, Op op, Uint index, Id value) {
  const Id relaxed = editor_.constant(0);
  return index.code->value(op, view.element,
                           {pointer(view, index), editor_.constant(word(scope_)), relaxed, value});
}

Uint RecordBuffer::atomic(Op op, Uint index, Uint::Operand value) {
  return {index.code, atomic(words_, op, index, index.code->id_of(value))};
}

void RecordBuffer::add_wide_here(Uint index, Uint value) {
  Code& code = *index.code;
  if (!options_.int64_atomics) {
    const Uint old = atomic(Op::OpAtomicIAdd, index, value);
    return code.when(old + value < old, [&] { atomic(Op::OpAtomicIAdd, index + 1U, 1U); });
  }
  editor_.require(spv::Capability::Int64Atomics);
  // One atomic whose result is not needed: the invocation does not wait for it.
  atomic(wide_words(), Op::OpAtomicIAdd, index >> 1U,
         code.value(Op::OpUConvert, wide_words().element, {value.id}));
}

void RecordBuffer::add_wide(Uint index, Uint::Operand value) {
  if (add_wide_ == 0) {
    add_wide_ = define_function(editor_, 2, [&](Code& code, const std::vector<Uint>& in) {
      code.when(in[1].is_not(0U), [&] { add_wide_here(in[0], in[1]); });
    });
  }
  index.code->call(add_wide_, {index.id, index.code->id_of(value)});
}

}  // namespace shaderprobe
