#pragma once

#include "instrument/spirv/code.h"
#include "instrument/values/value.h"

namespace shaderprobe {

/// Turns the shader's values into the words of a record, and its types into the table that
/// describes them.
class ValueWords {
 public:
  ValueWords(spirv::Editor& editor, bool has_hlsl_names)
      : editor_(editor), module_(editor.module()), has_hlsl_names_(has_hlsl_names) {}

  /// kNone for what cannot be recorded: handles, pointers that are no addresses, arrays of no
  /// fixed length, types that we do not know, and types past the limits.
  TypeId type(spirv::Id spirv_type) { return map(spirv_type, 0); }
  const TypeTable& types() const { return types_; }
  uint32_t words(spirv::Id spirv_type);

  /// Appends the words of a value whose type can be recorded.
  void flatten(spirv::Code& code, spirv::Id value, spirv::Id spirv_type, spirv::Words& out);
  /// An integer of any width, as 32 bits.
  spirv::Uint index(spirv::Code& code, spirv::Id value);

  /// The member's own name, its built-in's, or `_m3`.
  std::string member_name(spirv::Id struct_type, uint32_t member) const;

 private:
  TypeId map(spirv::Id spirv_type, uint32_t depth);
  std::optional<Type> describe(const spirv::Instruction& type, uint32_t depth);
  std::optional<Type> describe_sequence(const spirv::Instruction& type, uint32_t depth);
  std::optional<Type> describe_struct(const spirv::Instruction& type, uint32_t depth);
  void flatten_numbers(spirv::Code& code, spirv::Id value, spirv::Id scalar_type, uint32_t count,
                       spirv::Words& out);

  spirv::Editor& editor_;
  const spirv::Module& module_;
  bool has_hlsl_names_;
  TypeTable types_;
  std::vector<uint32_t> depths_;
  std::unordered_map<spirv::Id, TypeId> known_;
};

/// Its name in GLSL, or nothing for a rare one.
std::string built_in_name(uint32_t built_in);

}  // namespace shaderprobe
