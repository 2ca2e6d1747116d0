#pragma once

#include "instrument/check/reporter.h"
#include "instrument/check/taint.h"

namespace shaderprobe {

/// Reports where a value that nothing has written decides something: an output, a store, a branch
/// or an address.
class UnwrittenCheck {
 public:
  UnwrittenCheck(Runtime& runtime, const LValues& lvalues, FaultReporter& reporter,
                 const CheckOptions& options);

  /// For the wrapper, around the shader.
  void begin(spirv::Code& code) { tracker_->begin(code); }
  void end(spirv::Code& code, const Runtime::Entry& entry);

  /// By bit of a site's `marks`: the variables that it stands for.
  std::vector<std::string> names;

 private:
  /// The scalars of an output that must be written. Empty if it need not be.
  std::vector<uint32_t> wanted_scalars(const Runtime::Entry& entry, spirv::Id output) const;
  void poison(spirv::Code& code, spirv::Id output, const TaintTracker::Marks& marks);
  uint32_t mark_for(const std::string& name);
  void report(uint32_t position, TaintTracker::Sink sink, spirv::Uint marks);

  Runtime& runtime_;
  const LValues& lvalues_;
  FaultReporter& reporter_;
  const CheckOptions& options_;
  uint32_t marks_ = 0;
  std::optional<TaintTracker> tracker_;
};

}  // namespace shaderprobe
