#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// Whether an invocation meets a condition is known only at its end. Until then it keeps its faults
/// here, in private memory: for each of a few sites, the count and the first operands.
class PendingFaults {
 public:
  static constexpr uint32_t kOperandWords = 32;
  /// The site's number, and then the words of its operands.
  using Fault = std::vector<spirv::Uint>;

  PendingFaults(spirv::Editor& editor, uint32_t sites);

  void add(spirv::Code& code, const Fault& fault) const;
  /// Runs `use` for each site that has had a fault. Its operands are padded to kOperandWords.
  void for_each(
      spirv::Code& code,
      const std::function<void(spirv::Code&, const Fault&, spirv::Uint count)>& use) const;
  /// Whether a fault was lost, as there were too many sites.
  spirv::Bool overflowed(spirv::Code& code) const { return !(code.load_uint(used_) <= sites_); }

 private:
  spirv::Id word(spirv::Uint entry, uint32_t offset) const;

  uint32_t sites_;
  spirv::Id entries_;
  spirv::Id used_;
};

}  // namespace shaderprobe
