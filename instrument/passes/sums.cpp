#include "instrument/passes/sums.h"

#include "instrument/passes/cost_plan.h"
#include "instrument/passes/profile_pass.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

Sums::Sums(Runtime& runtime, uint32_t count) : runtime_(runtime), count_(count) {
  spirv::Editor& editor = runtime.editor;
  if (!counts_in_buffer(runtime)) {
    variable_ = editor.private_variable(
        editor.new_type(Op::OpTypeArray, {editor.uint_type(), editor.constant(count)}));
    return;
  }
  variable_ = editor.private_variable(editor.uint_type());
  add_to_buffer_ = define_function(editor, 2, [&](Code& code, const std::vector<Uint>& in) {
    const Uint start = code.load_uint(variable_);
    // Adding nothing compiles faster than a branch.
    runtime.buffer.add_wide_here(start + in[0] * 2U, code.select(start.is(0U), 0U, in[1]));
  });
}

Id Sums::slot(Uint index) const {
  spirv::Editor& editor = runtime_.editor;
  return index.code->value(Op::OpAccessChain,
                           editor.pointer_type(StorageClass::Private, editor.uint_type()),
                           {variable_, index.id});
}

/// Neighbours share a shard, so that a GPU can merge their atomics.
Uint Sums::start_of_shard(Code& code) const {
  const KeyOf<Uint> key = runtime_.key(code);
  const Uint shard = ((key.x >> 5U) + (key.y >> 3U) * 5U + key.z) &
                     runtime_.header(code, PART_FIELD(ProfilePart, shard_mask));
  return runtime_.header(code, HEADER_FIELD(data)) + shard * (2 * count_);
}

void Sums::begin(Code& code) const {
  if (add_to_buffer_ != 0)
    code.store(variable_, code.select(runtime_.in_box(code), start_of_shard(code), 0U));
}

void Sums::add(Uint index, Uint::Operand value) const {
  Code& code = *index.code;
  if (first_ != 0) index = index + first_;
  add_to_buffer_ != 0 ? code.call(add_to_buffer_, {index.id, code.id_of(value)})
                      : code.add_to(slot(index), value);
}

Sums Sums::from(uint32_t first) const {
  Sums rest = *this;
  rest.first_ = first;
  return rest;
}

Id Sums::define_finish() const {
  // What follows an early end is a helper lane's work, whose atomics have no effect.
  if (add_to_buffer_ != 0) return define_function(runtime_.editor, 0, [](Code&, const auto&) {});
  return runtime_.define_finish([&](Code& code) {
    code.when(runtime_.matched(code), [&] {
      const Uint start = start_of_shard(code);
      for (uint32_t i = 0; i < count_; ++i)
        runtime_.buffer.add_wide(start + 2 * i, code.load_uint(slot(code.number(i))));
    });
  });
}

}  // namespace shaderprobe
