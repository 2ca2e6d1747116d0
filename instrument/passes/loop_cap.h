#pragma once

#include "instrument/passes/runtime.h"

namespace shaderprobe {

/// Notices when the driver has ended a shader's loops early, and sets the header's `loops_cut`.
///
/// Lavapipe and llvmpipe give the invocations that run together 65,535 passes for all their loops.
/// After those, every loop ends after one pass, with no sign. So each invocation ends with a loop
/// of a few passes, and looks whether it made them all.
class LoopCapWatch {
 public:
  /// Does nothing unless the options ask for it and the shader has a loop.
  explicit LoopCapWatch(Runtime& runtime);

  /// For the wrapper: before the shader, and after it.
  void begin(spirv::Code& code);
  void end(spirv::Code& code) const;

 private:
  void test_at_early_ends();

  Runtime& runtime_;
  spirv::Id selected_ = 0;
  spirv::Id test_ = 0;
};

}  // namespace shaderprobe
