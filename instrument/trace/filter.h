#pragma once

#include "instrument/trace/trace.h"

namespace shaderprobe {

struct LineSpan {
  /// A file's name or the end of its path. Empty for any file.
  std::string file;
  uint32_t first = 0, last = 0;
};

/// Narrows what is shown of a trace. All that is given must hold.
struct StepFilter {
  /// Any of these, or a part of one, as `light.color` is of `light`.
  std::vector<std::string> variables;
  /// With what it calls.
  std::string function;
  std::optional<LineSpan> lines;

  bool narrows() const { return !variables.empty() || !function.empty() || lines; }
  /// Throws InputError for a name that none of the trace's shaders has.
  void check_fits(const Trace& trace) const;
  /// By step.
  std::vector<bool> shown(const Steps& steps) const;
};

}  // namespace shaderprobe
