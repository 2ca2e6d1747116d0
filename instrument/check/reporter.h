#pragma once

#include "instrument/check/table.h"
#include "instrument/passes/places.h"

namespace shaderprobe {

/// Builds the table of fault sites, and the code that counts a fault and keeps an example of it.
class FaultReporter {
 public:
  struct Operand {
    std::string name;
    spirv::Id value;
    spirv::Id type;
  };

  explicit FaultReporter(Runtime& runtime);

  /// Adds a site at the instruction. Returns the number to report it by, which is never 0.
  uint32_t add(uint32_t position, FaultSite site, const std::vector<Operand>& operands);
  /// Reports the site with that number, or nothing for 0. With `is_last`, the invocation then
  /// reports no more.
  void report(spirv::Uint number, const std::vector<Operand>& operands, bool is_last = false);

  /// For the wrapper: before the shader, and the function to call at its ends.
  void begin(spirv::Code& code);
  spirv::Id define_end();

  FaultTable finish();

 private:
  bool is_shown(const Operand& operand);
  void record(spirv::Code& code, const std::vector<spirv::Uint>& in);

  Runtime& runtime_;
  FaultTable table_;
  spirv::Id reporting_, marked_site_, found_;
  std::map<std::pair<size_t, bool>, spirv::Id> recorders_;
};

}  // namespace shaderprobe
