#pragma once

#include "instrument/passes/lvalues.h"

namespace shaderprobe {

/// Adds the probes that decide whether an invocation meets the options' `watched` condition.
class ConditionProbes {
 public:
  /// Probes every write in the runtime's functions.
  ConditionProbes(Runtime& runtime, const LValues& lvalues);

  /// With `marked`, an invocation matches once it has called dbg_EnableProfiling(true). Throws
  /// InputError if the shader has no such call.
  void follow_profiling_switch();
  /// For the entry's wrapper.
  void test_inputs(spirv::Code& code, const Runtime::Entry& entry);
  /// Throws InputError if nothing in the shader writes the watched variable.
  void check_found() const;

 private:
  void test(spirv::Code& code, const Write& write);
  spirv::Id tester(NumberClass number_class);

  Runtime& runtime_;
  const LValues& lvalues_;
  std::vector<std::string> watched_;
  std::array<spirv::Id, 4> testers_{};
  bool found_ = false;
};

/// The argument of a call to one of the dbg_... switches.
spirv::Bool switch_argument(Runtime& runtime, spirv::Code& code, uint32_t call);

}  // namespace shaderprobe
