#pragma once

#include <unordered_set>

#include "instrument/passes/recomputed_values.h"

namespace shaderprobe {

/// A variable or a part of one, as the source names it. It may be memory or a plain result.
struct LValue {
  /// The variable. Each member of an interface block counts as one.
  Declaration variable;
  spirv::Id root = 0;  ///< 0 for a plain result.
  std::optional<uint32_t> member;
  spirv::Id variable_type = 0;
  spv::StorageClass storage = spv::StorageClass::Max;
  /// A compiler's temporary.
  bool hidden = false;
  /// The temporary in which glslang puts an array that is no variable, in order to index it.
  bool is_indexed_copy = false;

  /// The way from the variable to the part.
  std::vector<spirv::Id> path;
  spirv::Id type = 0;
  /// As in `lights[].color`: `indices` go between the brackets at the offsets `index_at`.
  std::string name;
  std::vector<spirv::Id> indices;
  std::vector<uint32_t> index_at;
};

/// A place gets a value: `value`, or else what `pointer` points to, or else what it holds now.
struct Write {
  LValue lvalue;
  spirv::Id value = 0;
  spirv::Id pointer = 0;
};

/// Finds what a shader's instructions write, in the terms of its source.
class LValues {
 public:
  explicit LValues(Runtime& runtime);

  LValue locate(spirv::Id pointer) const;
  /// Whether no other invocation can see the place, so that it may be read back.
  bool is_local(const LValue& lvalue) const;
  /// A pointer to the place's whole variable.
  spirv::Id variable_pointer(spirv::Code& code, const LValue& lvalue) const;
  spirv::Id value_of(spirv::Code& code, const Write& write) const;

  /// Where a place lies in the words of its variable, whose type must be one that can be recorded.
  struct Extent {
    Part part;
    /// To be added to the part's offset, if an index is no constant.
    std::optional<spirv::Uint> shift;
  };
  Extent extent_of(spirv::Code& code, const LValue& lvalue) const;

  /// What a probe reads in place of a result.
  spirv::Id observed(spirv::Id value) const { return recomputed_(value); }

  std::vector<Write> writes_of(uint32_t position) const;
  /// What a call gives to its callee's parameters.
  std::vector<Write> arguments(uint32_t call) const;
  /// The entry's inputs or outputs that can be read whole.
  std::vector<Write> interface(const Runtime::Entry& entry, spv::StorageClass storage) const;
  /// Global variables of the entry's that start with a value.
  std::vector<Write> initialised(const Runtime::Entry& entry) const;
  /// A parameter that is passed by value, which is read with no load.
  std::optional<LValue> value_parameter(spirv::Id id) const;
  /// The name under which a plain result is shown, if it is.
  const Declaration* shown_result(spirv::Id id) const;

 private:
  void survey(const spirv::Function& function);
  void choose_results(const spirv::Function& function, bool has_variables);
  void choose_line_results(const spirv::Block& block);
  LValue start_at(spirv::Id root) const;
  void name_indexed_copy(LValue& lvalue) const;
  void descend(LValue& lvalue, spirv::Id index) const;
  void enter_member(LValue& lvalue, uint32_t member) const;
  std::vector<Write> whole_writes(spirv::Id pointer) const;
  Write result_write(const Declaration& declaration, spirv::Id value) const;
  Declaration declaration_of(spirv::Id id) const;
  bool is_block(spirv::Id type) const;

  Runtime& runtime_;
  const spirv::Module& module_;
  const SourceMap& source_;
  RecomputedValues recomputed_;
  std::unordered_map<spirv::Id, uint32_t> local_scopes_;
  std::unordered_map<spirv::Id, Declaration> shown_;
  std::unordered_map<spirv::Id, uint32_t> first_writes_;
  std::unordered_set<spirv::Id> passed_, shared_outputs_, changed_parameters_;
  std::unordered_set<std::string> variable_names_;
  bool has_named_locals_ = false;
};

/// Where code goes that has to run after the instruction at `position`.
inline uint32_t after(const spirv::Block& block, uint32_t position) {
  return std::max(position + 1, block.body);
}

}  // namespace shaderprobe
