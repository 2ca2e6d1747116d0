#pragma once

#include "instrument/trace/steps.h"

namespace shaderprobe {

/// The loops of a trace, found from the lines that repeat within one call, so that saved traces
/// have them too.
class Loops {
 public:
  /// One time that a loop ran, from its entry to its exit.
  struct Loop {
    Location head;
    uint32_t first_line = 0, last_line = 0;
    uint32_t frame = kNone;  ///< The scope of its function.
    /// The steps at which the head began to run. The last may only find that the loop is over.
    std::vector<uint32_t> passes;
    uint32_t end = 0;  ///< The first step after it.

    uint32_t end_of(size_t pass) const { return pass + 1 < passes.size() ? passes[pass + 1] : end; }
  };

  /// `steps` must outlive this object.
  explicit Loops(const Steps& steps);

  /// The innermost loop around `line`, in its run that is nearest to `position`; or else the
  /// innermost that is running there. Null if there is none.
  const Loop* at(Location line, uint32_t position) const;

  /// The globals and the function's own variables that the loop writes, in the order of their
  /// first writes.
  std::vector<uint32_t> variables_of(const Loop& loop) const;
  /// The last step of a pass that wrote the variable.
  std::optional<uint32_t> last_write(const Loop& loop, size_t pass, uint32_t variable) const;

 private:
  const Steps& steps_;
  std::vector<Loop> loops_;
  std::vector<std::vector<uint32_t>> writes_;  ///< By variable.
};

}  // namespace shaderprobe
