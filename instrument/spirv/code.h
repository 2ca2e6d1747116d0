#pragma once

#include <functional>

#include "instrument/spirv/editor.h"

namespace shaderprobe::spirv {

class Code;

/// A boolean in the shader. Its operators append instructions; nothing is short-circuited.
struct Bool {
  Code* code;
  Id id;

  Bool operator&(Bool other) const;
  Bool operator|(Bool other) const;
  Bool operator!=(Bool other) const;
  Bool operator!() const;
};

/// A 32-bit unsigned integer in the shader. Its operators append instructions.
struct Uint {
  /// Either kind of right-hand side.
  struct Operand {
    Operand(Uint value) : id(value.id) {}
    Operand(uint32_t value) : literal(value) {}
    Id id = 0;
    uint32_t literal = 0;
  };

  Code* code;
  Id id;

  Uint operator+(Operand other) const { return arithmetic(Op::OpIAdd, other); }
  Uint operator-(Operand other) const { return arithmetic(Op::OpISub, other); }
  Uint operator*(Operand other) const { return arithmetic(Op::OpIMul, other); }
  Uint operator/(Operand other) const { return arithmetic(Op::OpUDiv, other); }
  Uint operator&(Operand other) const { return arithmetic(Op::OpBitwiseAnd, other); }
  Uint operator|(Operand other) const { return arithmetic(Op::OpBitwiseOr, other); }
  Uint operator^(Operand other) const { return arithmetic(Op::OpBitwiseXor, other); }
  Uint operator<<(Operand other) const { return arithmetic(Op::OpShiftLeftLogical, other); }
  Uint operator>>(Operand other) const { return arithmetic(Op::OpShiftRightLogical, other); }
  Bool operator<(Operand other) const { return comparison(Op::OpULessThan, other); }
  Bool operator<=(Operand other) const { return comparison(Op::OpULessThanEqual, other); }
  Bool is(Operand other) const { return comparison(Op::OpIEqual, other); }
  Bool is_not(Operand other) const { return comparison(Op::OpINotEqual, other); }

  Uint arithmetic(Op op, Operand other) const;
  Bool comparison(Op op, Operand other) const;
};

/// Appends instructions to a function's body.
class Code {
 public:
  Code(Editor& editor, Words& out) : editor_(editor), out_(out) {}
  /// Writes in front of the instruction at `position`. Such code must not branch, as new blocks
  /// would invalidate the shader's phis and structure: call a function that does.
  Code(Editor& editor, uint32_t position) : Code(editor, editor.before(position)) {}
  Code(const Code&) = delete;

  Editor& editor() const { return editor_; }

  /// An instruction with a result.
  Id value(Op op, Id type, const Words& operands = {});
  void statement(Op op, const Words& operands = {}) { append(out_, op, operands); }

  Uint uint(Op op, const Words& operands) {
    return {this, value(op, editor_.uint_type(), operands)};
  }
  Bool boolean(Op op, const Words& operands) {
    return {this, value(op, editor_.bool_type(), operands)};
  }
  Uint number(uint32_t value) { return {this, editor_.constant(value)}; }
  Bool truth(bool value) { return {this, editor_.constant_bool(value)}; }
  Id id_of(Uint::Operand operand);

  Uint select(Bool condition, Uint::Operand yes, Uint::Operand no);
  Uint load_uint(Id pointer) { return uint(Op::OpLoad, {pointer}); }
  Bool load_bool(Id pointer) { return boolean(Op::OpLoad, {pointer}); }
  void store(Id pointer, Uint::Operand value) { statement(Op::OpStore, {pointer, id_of(value)}); }
  void store(Id pointer, Bool value) { statement(Op::OpStore, {pointer, value.id}); }
  void add_to(Id pointer, Uint::Operand value) { store(pointer, load_uint(pointer) + value); }
  /// Calls a function that returns nothing.
  void call(Id function, const Words& arguments = {});

  void when(Bool condition, const std::function<void()>& then,
            const std::function<void()>& otherwise = {});
  /// Evaluates `condition` until it is false.
  void repeat_while(const std::function<Bool()>& condition);
  /// Discards the fragment.
  void kill_if(Bool condition);

 private:
  Editor& editor_;
  Words& out_;
};

/// Adds a function that takes `parameters` unsigned integers and returns nothing.
Id define_function(Editor& editor, uint32_t parameters,
                   const std::function<void(Code&, const std::vector<Uint>&)>& body);

}  // namespace shaderprobe::spirv
