#include "instrument/spirv/code.h"

namespace shaderprobe::spirv {

Bool Bool::operator&(Bool other) const {
  return code->boolean(Op::OpLogicalAnd, {id, other.id});
}

Bool Bool::operator|(Bool other) const {
  return code->boolean(Op::OpLogicalOr, {id, other.id});
}

Bool Bool::operator!=(Bool other) const {
  return code->boolean(Op::OpLogicalNotEqual, {id, other.id});
}

Bool Bool::operator!() const {
  return code->boolean(Op::OpLogicalNot, {id});
}

Uint Uint::arithmetic(Op op, Operand other) const {
  return code->uint(op, {id, code->id_of(other)});
}

Bool Uint::comparison(Op op, Operand other) const {
  return code->boolean(op, {id, code->id_of(other)});
}

Id Code::value(Op op, Id type, const Words& operands) {
  const Id id = editor_.new_id();
  const auto size = static_cast<uint32_t>(operands.size() + 3);
  out_.insert(out_.end(), {size << spv::WordCountShift | word(op), type, id});
  extend(out_, operands);
  return id;
}

Id Code::id_of(Uint::Operand operand) {
  return operand.id != 0 ? operand.id : editor_.constant(operand.literal);
}

Uint Code::select(Bool condition, Uint::Operand yes, Uint::Operand no) {
  return uint(Op::OpSelect, {condition.id, id_of(yes), id_of(no)});
}

void Code::call(Id function, const Words& arguments) {
  Words operands = {function};
  extend(operands, arguments);
  value(Op::OpFunctionCall, editor_.void_type(), operands);
}

void Code::when(Bool condition, const std::function<void()>& then,
                const std::function<void()>& otherwise) {
  const Id merge = editor_.new_id();
  const Id yes = editor_.new_id();
  const Id no = otherwise ? editor_.new_id() : merge;
  const auto arm = [&](Id label, const std::function<void()>& body) {
    statement(Op::OpLabel, {label});
    body();
    statement(Op::OpBranch, {merge});
  };
  statement(Op::OpSelectionMerge, {merge, 0});
  statement(Op::OpBranchConditional, {condition.id, yes, no});
  arm(yes, then);
  if (otherwise) arm(no, otherwise);
  statement(Op::OpLabel, {merge});
}

void Code::repeat_while(const std::function<Bool()>& condition) {
  const Id header = editor_.new_id();
  const Id merge = editor_.new_id();
  statement(Op::OpBranch, {header});
  statement(Op::OpLabel, {header});
  const Bool again = condition();
  statement(Op::OpLoopMerge, {merge, header, 0});
  statement(Op::OpBranchConditional, {again.id, header, merge});
  statement(Op::OpLabel, {merge});
}

void Code::kill_if(Bool condition) {
  when(condition, [&] {
    statement(Op::OpKill);
    statement(Op::OpLabel, {editor_.new_id()});
  });
}

Id define_function(Editor& editor, uint32_t parameters,
                   const std::function<void(Code&, const std::vector<Uint>&)>& body) {
  Words signature(parameters + 1, editor.uint_type());
  signature[0] = editor.void_type();
  Words words;
  Code code(editor, words);
  const Id id = code.value(
      Op::OpFunction, signature[0],
      {word(spv::FunctionControlMask::Inline), editor.type(Op::OpTypeFunction, signature)});
  std::vector<Uint> values;
  values.reserve(parameters);
  for (uint32_t i = 0; i < parameters; ++i)
    values.push_back(code.uint(Op::OpFunctionParameter, {}));
  code.statement(Op::OpLabel, {editor.new_id()});
  body(code, values);
  code.statement(Op::OpReturn);
  code.statement(Op::OpFunctionEnd);
  editor.add_function(words);
  return id;
}

}  // namespace shaderprobe::spirv
