#pragma once

#include <map>
#include <set>

#include "instrument/spirv/module.h"

namespace shaderprobe::spirv {

/// Collects additions to a module. Existing ids and positions keep their meaning, and a module
/// with no edits comes out byte for byte as it went in.
class Editor {
 public:
  explicit Editor(const Module& module);

  const Module& module() const { return module_; }
  /// Throws InputError past the limit on ids.
  Id new_id();

  void require(spv::Capability capability);
  void require_extension(std::string_view name);
  void require_version(uint32_t version);
  /// Allows pointers that are device addresses, and casts between them and uvec2.
  void require_addresses();

  /// The scalar, vector, pointer or function type, which the module may have only once.
  Id type(Op op, const Words& operands = {});
  Id bool_type() { return type(Op::OpTypeBool); }
  Id void_type() { return type(Op::OpTypeVoid); }
  Id uint_type(uint32_t bits = 32) { return type(Op::OpTypeInt, {bits, 0}); }
  Id float_type() { return type(Op::OpTypeFloat, {32}); }
  Id vector_type(Id element, uint32_t count) { return type(Op::OpTypeVector, {element, count}); }
  Id pointer_type(spv::StorageClass storage, Id to) {
    return type(Op::OpTypePointer, {word(storage), to});
  }
  /// A type of our own, which can be decorated without touching the shader's.
  Id new_type(Op op, const Words& operands);

  /// A constant or a variable.
  Id global(Op op, Id type, const Words& operands = {});
  Id constant(uint32_t value);
  Id constant_bool(bool value);
  /// Adds it to the interfaces that must list it, unless it is an input: see add_input.
  Id variable(spv::StorageClass storage, Id type);
  /// A variable of the invocation's own that starts as zero.
  Id private_variable(Id type);

  void decorate(Id id, spv::Decoration decoration, const Words& operands = {});
  void decorate_member(Id id, uint32_t member, spv::Decoration decoration, uint32_t operand);

  void add_input(const EntryPoint& entry, Id variable);
  /// Makes `function` the entry point's function, with the old one's execution modes.
  void redirect(const EntryPoint& entry, Id function);
  /// Adds or removes an execution mode that has no operands. Needs redirect().
  void set_mode(const EntryPoint& entry, spv::ExecutionMode mode, bool present);

  /// Code that goes in front of the instruction at `position`.
  Words& before(uint32_t position) { return insertions_[position]; }
  /// Writes another instruction in place of the one at `position`.
  void replace(uint32_t position, Op op, const Words& operands) {
    append(replacements_[position] = {}, op, operands);
  }
  void remove(uint32_t position) { replacements_[position] = {}; }
  /// Code that takes the place of the instruction at `position`.
  Words& instead_of(uint32_t position) { return replacements_[position]; }
  void add_function(const Words& function) { extend(functions_, function); }

  Words finish() const;

  /// Where things have gone in the finished module, counted in instructions from its first
  /// function.
  struct Move {
    uint32_t insertions;   ///< What before() has put in front of an instruction.
    uint32_t instruction;  ///< The instruction, or what has taken its place.
  };
  /// For each position from the first function on, also counted from there.
  std::vector<Move> moves() const;

 private:
  struct EntryEdit {
    Id function = 0;
    Words inputs;
    std::map<spv::ExecutionMode, bool> modes;
  };

  void write_entry_point(Words& out, const EntryPoint& entry) const;
  void write_execution_mode(Words& out, const Instruction& mode) const;
  void write_added_modes(Words& out) const;
  const EntryEdit& edit_of(const EntryPoint& entry) const;

  const Module& module_;
  Id bound_;
  uint32_t version_;
  bool uses_addresses_ = false;
  std::set<spv::Capability> capabilities_;
  std::set<std::string, std::less<>> extensions_;
  std::map<Words, Id> types_;
  std::unordered_map<uint32_t, Id> constants_;
  std::array<Id, 2> booleans_{};
  Words new_capabilities_, new_extensions_, annotations_, globals_, functions_;
  Words interface_;
  std::map<uint32_t, EntryEdit> entries_;
  std::vector<Words> insertions_;
  std::map<uint32_t, Words> replacements_;
};

}  // namespace shaderprobe::spirv
