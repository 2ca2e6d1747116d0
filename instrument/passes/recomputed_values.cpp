#include "instrument/passes/recomputed_values.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include "instrument/spirv/operands.h"
#include "instrument/spirv/vocabulary.h"

namespace shaderprobe {

namespace {

bool is_arithmetic(Op op) {
  return op == Op::OpFAdd || op == Op::OpFSub || op == Op::OpFMul || op == Op::OpFDiv ||
         op == Op::OpFNegate || op == Op::OpDot || op == Op::OpVectorTimesScalar ||
         op == Op::OpMatrixTimesVector || op == Op::OpVectorTimesMatrix;
}

/// How many of the operands are ids, if the instruction only moves values about.
uint32_t moved_operands(const Instruction& in) {
  switch (in.op()) {
    case Op::OpCompositeExtract:
    case Op::OpCopyObject:
      return 1;
    case Op::OpCompositeInsert:
    case Op::OpVectorShuffle:
      return 2;
    case Op::OpCompositeConstruct:
    case Op::OpSelect:
      return in.size() - 3;
    default:
      return 0;
  }
}

}  // namespace

RecomputedValues::RecomputedValues(Runtime& runtime) : runtime_(runtime), module_(runtime.module) {
  if (!runtime.options.recompute) return;
  for (const Function* function : runtime.functions) note_arguments(*function);
  for (const Function* function : runtime.functions) note_uses(*function);
  for (const Function* function : runtime.functions) copy_function(*function);
}

Id RecomputedValues::operator()(Id id) const {
  const auto found = copies_.find(id);
  return found == copies_.end() ? id : found->second;
}

bool RecomputedValues::holds_floats(Id type) const {
  if (runtime_.values.words(type) - 1 >= 256) return false;
  const TypeTable& types = runtime_.values.types();
  bool floats = false;
  bool addresses = false;
  for_each_scalar(types, {runtime_.values.type(type)}, [&](Part part) {
    floats |= types[part.type].name == "float";
    addresses |= types[part.type].kind == TypeKind::Address;
  });
  return floats && !addresses;
}

bool RecomputedValues::is_float_vector(Id type) const {
  const Instruction& in = module_.definition(type);
  const Instruction& scalar =
      in.op() == Op::OpTypeVector ? module_.definition(in[kElementType]) : in;
  return scalar.op() == Op::OpTypeFloat && scalar[kScalarBits] == 32;
}

/// A pointer's copy is passed by copying in and out, which is right only if nothing aliases it.
void RecomputedValues::note_arguments(const Function& function) {
  for (const uint32_t call : function.calls) {
    const std::span<const Id> arguments = module_[call].from(4);
    const std::vector<Id>& parameters = module_.callee(call).parameters;
    const auto pointers = std::ranges::count_if(arguments, [&](Id id) {
      return storage_of(module_, id) == StorageClass::Function &&
             module_.definition(id).op() != Op::OpVariable;
    });
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
      const bool is_own = pointers == 0 &&
                          storage_of(module_, arguments[i]) == StorageClass::Function &&
                          std::ranges::count(arguments, arguments[i]) == 1;
      if (!is_own || runtime_.is_switch(module_.callee(call))) escaped_.insert(parameters[i]);
    }
  }
}

/// Callees come first, so what they do with their parameters is known.
void RecomputedValues::note_uses(const Function& function) {
  for (uint32_t position = function.blocks[0].first; position < function.last; ++position) {
    const Instruction& in = module_[position];
    const Op op = in.op();
    if (module_.is_debug(in) || op == Op::OpLoad || spirv::is_access_chain(op) ||
        op == Op::OpVariable)
      continue;
    const Function* callee = op == Op::OpFunctionCall ? module_.function(in[kCallee]) : nullptr;
    uint32_t end = op == Op::OpCompositeExtract || op == Op::OpVectorShuffle ? 0 : in.size();
    if (op == Op::OpStore) end = 3;
    // Without a grammar, any word may be an id. A literal that is taken for one does no harm.
    for (uint32_t word = op == Op::OpStore ? 2 : op == Op::OpExtInst ? 5 : 1; word < end; ++word) {
      const bool is_followed = callee != nullptr && word - 4 < callee->parameters.size() &&
                               !escaped_.contains(callee->parameters[word - 4]);
      if (!is_followed && module_.pointee(module_.type_of(in[word])) != 0) {
        escaped_.insert(root_of(module_, in[word]));
      }
    }
  }
}

void RecomputedValues::declare(Id id) {
  const Instruction& in = module_.definition(id);
  const Id type = module_.pointee(in.type());
  const bool is_initialised = in.op() == Op::OpVariable && in.size() > 4;
  if (storage_of(module_, id) == StorageClass::Function && !is_initialised &&
      !escaped_.contains(id) && holds_floats(type) &&
      !module_.decoration(type, spv::Decoration::Block)) {
    copies_[id] = runtime_.editor.variable(StorageClass::Private, type);
  }
}

void RecomputedValues::copy_function(const Function& function) {
  spirv::Editor& editor = runtime_.editor;
  const Id result_type = module_[function.first].type();
  if (holds_floats(result_type))
    carriers_[function.id] = editor.variable(StorageClass::Private, result_type);
  for (const Id parameter : function.parameters) {
    const Id type = module_.type_of(parameter);
    declare(parameter);
    if (!holds_floats(type)) continue;
    carriers_[parameter] = editor.variable(StorageClass::Private, type);
    copies_[parameter] =
        Code(editor, function.blocks[0].body).value(Op::OpLoad, type, {carriers_[parameter]});
  }
  for (const spirv::Block& block : function.blocks) {
    if (module_[block.tail].op() == Op::OpLoopMerge) resynchronise(function, block);
    for (uint32_t position = block.first; position <= block.terminator; ++position) {
      const Instruction& in = module_[position];
      if (in.op() == Op::OpVariable) declare(in.result());
      if (in.op() == Op::OpFunctionCall && module_.function(in[kCallee]) != nullptr)
        copy_call(position);
      if (in.op() == Op::OpReturnValue && carriers_.contains(function.id)) {
        Code(editor, position)
            .statement(Op::OpStore, {carriers_[function.id], (*this)(in[kReturnedValue])});
      }
      if (position < block.body || position >= block.tail) continue;
      Code code(editor, position + 1);
      copy_instruction(code, in);
    }
  }
}

/// Rounding would add up from pass to pass. The values that a loop carries exist anyway.
void RecomputedValues::resynchronise(const Function& function, const spirv::Block& header) {
  const auto merge = function.block_index.find(module_[header.tail][kMergeBlock]);
  uint32_t end = merge == function.block_index.end() ? 0 : function.blocks[merge->second].first;
  if (end < header.first) end = function.last;
  std::unordered_set<Id> overwritten, read_first, done;
  Code code(runtime_.editor, header.body);
  for (uint32_t position = header.first; position < end; ++position) {
    const Instruction& in = module_[position];
    const bool is_call = in.op() == Op::OpFunctionCall;
    if (in.op() != Op::OpLoad && in.op() != Op::OpStore && !is_call) continue;
    const Id single = in[in.op() == Op::OpLoad ? 3 : 1];
    for (const Id pointer : is_call ? in.from(4) : std::span(&single, 1)) {
      const Id root = root_of(module_, pointer);
      const Id type = module_.pointee(module_.type_of(root));
      if (!has(root) || type == 0) continue;
      if (in.op() != Op::OpStore && !overwritten.contains(root)) read_first.insert(root);
      if (in.op() == Op::OpStore && pointer == root) overwritten.insert(root);
      if (in.op() == Op::OpLoad || !read_first.contains(root) || !done.insert(root).second)
        continue;
      code.statement(Op::OpStore, {(*this)(root), code.value(Op::OpLoad, type, {root})});
    }
  }
}

void RecomputedValues::copy_call(uint32_t call) {
  const Instruction& in = module_[call];
  const Function& callee = module_.callee(call);
  Code before(runtime_.editor, call);
  Code after(runtime_.editor, call + 1);
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    const Id parameter = callee.parameters[i];
    const Id argument = (*this)(in[4 + i]);
    if (const auto carrier = carriers_.find(parameter); carrier != carriers_.end()) {
      before.statement(Op::OpStore, {carrier->second, argument});
    } else if (has(parameter)) {
      const Id type = module_.pointee(module_.type_of(parameter));
      before.statement(Op::OpStore,
                       {(*this)(parameter), before.value(Op::OpLoad, type, {argument})});
      if (!has(in[4 + i])) continue;
      after.statement(Op::OpStore, {argument, after.value(Op::OpLoad, type, {(*this)(parameter)})});
    }
  }
  if (const auto carrier = carriers_.find(callee.id); carrier != carriers_.end()) {
    copies_[in.result()] = after.value(Op::OpLoad, in.type(), {carrier->second});
  }
}

void RecomputedValues::copy_instruction(Code& code, const Instruction& in) {
  const Op op = in.op();
  spirv::Words operands(in.from(3).begin(), in.from(3).end());
  if (op == Op::OpStore && has(in[kStorePointer])) {
    code.statement(op, {(*this)(in[kStorePointer]), (*this)(in[kStoreValue])});
  } else if (op == Op::OpLoad && has(in[kLoadPointer]) && holds_floats(in.type())) {
    copies_[in.result()] = code.value(op, in.type(), {(*this)(in[kLoadPointer])});
  } else if (spirv::is_access_chain(op) && has(in[kChainBase])) {
    operands[0] = (*this)(in[kChainBase]);
    const Id type = runtime_.editor.pointer_type(StorageClass::Private, module_.pointee(in.type()));
    copies_[in.result()] = code.value(op, type, operands);
  } else if (is_arithmetic(op)) {
    copy_arithmetic(code, in, 0);
  } else if (module_.instruction_set(in) == "GLSL.std.450" &&
             (in[kExtNumber] == GLSLstd450FMix || in[kExtNumber] == GLSLstd450Fma)) {
    copy_arithmetic(code, in, 2);
  } else if (const uint32_t count = moved_operands(in);
             count <= operands.size() && holds_floats(in.type())) {
    const std::span<Id> moved = std::span(operands).first(count);
    if (std::ranges::none_of(moved, [&](Id id) { return has(id); })) return;
    for (Id& id : moved) id = (*this)(id);
    copies_[in.result()] = code.value(op, in.type(), operands);
  }
}

void RecomputedValues::copy_arithmetic(Code& code, const Instruction& in, uint32_t first) {
  if (!is_float_vector(in.type())) return;
  spirv::Words operands(in.from(3).begin(), in.from(3).end());
  for (size_t i = first; i < operands.size(); ++i) {
    // Within one expression the copy may be fused as the original is.
    operands[i] =
        computed_.contains(operands[i]) ? (*this)(operands[i]) : disguised(code, operands[i]);
  }
  copies_[in.result()] = code.value(in.op(), in.type(), operands);
  computed_.insert(in.result());
}

/// The same value, in a form that keeps the driver from merging the copy with the original.
Id RecomputedValues::disguised(Code& code, Id value) {
  const Id type = module_.type_of(value);
  if (!is_float_vector(type)) return (*this)(value);
  spirv::Editor& editor = runtime_.editor;
  Id zero = runtime_.hidden_zero(code).id;
  Id bits_type = editor.uint_type();
  if (const Instruction& vector = module_.definition(type); vector.op() == Op::OpTypeVector) {
    bits_type = editor.vector_type(bits_type, vector[kElementCount]);
    zero =
        code.value(Op::OpCompositeConstruct, bits_type, spirv::Words(vector[kElementCount], zero));
  }
  const Id bits = code.value(Op::OpBitcast, bits_type, {(*this)(value)});
  return code.value(Op::OpBitcast, type, {code.value(Op::OpBitwiseXor, bits_type, {bits, zero})});
}

}  // namespace shaderprobe
