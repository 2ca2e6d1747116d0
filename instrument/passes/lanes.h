#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// A fragment's part of its quad's helpers is counted in twelfths, which one to four can share.
inline constexpr uint32_t kHelperUnit = 12;

/// What a shader can find out about the lanes that run beside it. A lane is *live* if it is no
/// helper and has not been discarded.
class Lanes {
 public:
  /// All but helpers() need ProbeOptions::subgroup_ballot.
  explicit Lanes(Runtime& runtime);

  /// For the wrapper, where all of a quad still runs.
  void begin(spirv::Code& code, const Runtime::Entry& entry);
  /// In the same function as begin(). Needs ProbeOptions::fine_derivatives.
  spirv::Uint helpers(spirv::Code& code) const;
  /// For the ends of an invocation, after which it may go on as a helper.
  void end(spirv::Code& code) const { code.store(is_live_, code.truth(false)); }

  spirv::Uint subgroup_size(spirv::Code& code) const { return code.load_uint(size_); }
  /// The live lanes that are running this code together.
  spirv::Uint count_live(spirv::Code& code) const;
  /// True in just one of them.
  spirv::Bool is_first(spirv::Code& code) const;

 private:
  spirv::Id ballot(spirv::Code& code) const;

  Runtime& runtime_;
  spirv::Id is_live_, size_;
  spirv::Id subgroup_;
};

}  // namespace shaderprobe
