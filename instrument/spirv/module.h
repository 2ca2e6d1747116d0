#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "instrument/spirv/instruction.h"
#include "instrument/stage.h"

namespace shaderprobe::spirv {

/// Positions are indices into Module::instructions().
struct Block {
  Id label = 0;
  uint32_t first = 0;  ///< The OpLabel.
  uint32_t body = 0;   ///< The first place where code may go: after phis and variables.
  uint32_t tail = 0;   ///< The last such place: the merge instruction, or else the terminator.
  uint32_t terminator = 0;
  std::vector<uint32_t> successors;  ///< Indices into Function::blocks.
  std::vector<uint32_t> predecessors;
};

struct Function {
  Id id = 0;
  uint32_t first = 0;  ///< The OpFunction.
  uint32_t last = 0;   ///< The OpFunctionEnd.
  std::vector<Id> parameters;
  std::vector<Block> blocks;
  std::vector<uint32_t> calls;  ///< Positions of calls to functions that have a body.
  std::unordered_map<Id, uint32_t> block_index;
};

struct EntryPoint {
  Stage stage;
  Id function;
  std::string name;
  std::vector<Id> interface;
  uint32_t position;
};

/// A SPIR-V module, split into instructions and indexed. It is never changed: an Editor collects
/// changes and writes a new one. Instructions that we do not know are kept as they are.
class Module {
 public:
  /// Throws InputError if `words` cannot be split into a module.
  explicit Module(Words words);
  /// From a file's bytes, of either byte order.
  static Module from_bytes(std::string_view bytes);
  Module(Module&&) = default;

  const Words& words() const { return words_; }
  uint32_t version() const { return words_[1]; }
  Id bound() const { return words_[3]; }

  const std::vector<Instruction>& instructions() const { return instructions_; }
  const Instruction& operator[](uint32_t position) const { return instructions_[position]; }
  uint32_t size() const { return static_cast<uint32_t>(instructions_.size()); }
  /// The position of the first function, or size().
  uint32_t functions_start() const;

  /// An empty instruction (OpNop) for an id that nothing we know defines.
  const Instruction& definition(Id id) const;
  Id type_of(Id value) const { return definition(value).type(); }
  /// The type that a pointer type points to, or 0.
  Id pointee(Id pointer_type) const;
  /// The low word of an OpConstant.
  std::optional<uint32_t> constant(Id id) const;

  const std::vector<Function>& functions() const { return functions_; }
  const Function* function(Id id) const;
  const Function& callee(uint32_t call) const { return *function(instructions_[call][3]); }
  /// `root` and all that it calls, callees first.
  std::vector<const Function*> reachable_from(const std::vector<Id>& roots) const;

  /// Those of the stages that Vulkan has.
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  /// The OpExecutionMode or OpExecutionModeId.
  const Instruction* execution_mode(const EntryPoint& entry, spv::ExecutionMode mode) const;
  bool has_capability(spv::Capability capability) const;

  /// What OpName or OpMemberName says, or nothing.
  std::string name(Id id, uint32_t member = kWhole) const;
  /// The decoration's first operand (0 if it has none), if `id` or its member has it.
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = kWhole) const;

  /// The name of an OpExtInst's instruction set, or nothing for other instructions.
  std::string_view instruction_set(const Instruction& instruction) const;
  /// Lines, scopes and other notes that do not run.
  bool is_debug(const Instruction& instruction) const;

  static constexpr uint32_t kWhole = ~0U;

 private:
  void split();
  void check_types() const;
  void index_global(uint32_t position);
  void index_function(uint32_t first, uint32_t last);
  void close_block(Block& block, uint32_t end) const;
  void link_blocks(Function& function) const;

  Words words_;
  std::vector<Instruction> instructions_;
  std::vector<uint32_t> definitions_;  ///< By id: position + 1.
  std::vector<Function> functions_;
  std::unordered_map<Id, uint32_t> function_index_;
  std::vector<EntryPoint> entry_points_;
  std::vector<uint32_t> execution_modes_;
  std::vector<spv::Capability> capabilities_;
  std::unordered_map<Id, std::string> instruction_sets_;
  std::map<std::pair<Id, uint32_t>, uint32_t> names_;
  std::map<std::tuple<Id, uint32_t, spv::Decoration>, uint32_t> decorations_;
};

}  // namespace shaderprobe::spirv
