#pragma once

#include <map>

#include "instrument/trace/steps.h"

namespace shaderprobe {

/// The values that each line of the source produced, as seen from any position in a trace.
class LineValues {
 public:
  /// One time that a line ran.
  struct Run {
    uint32_t index = 0;  ///< From 0.
    uint32_t count = 0;  ///< Of all the line's runs; 0 for a line that is only written to.
    uint32_t start = kNone;
    /// It belongs to an earlier call of a function that has been entered again since.
    bool stale = false;
    std::vector<uint32_t> steps;
  };

  /// `steps` must outlive this object.
  explicit LineValues(const Steps& steps);

  /// The line's last run that began at or before `position`, or else its first. Nothing if the
  /// trace never comes to the line.
  std::optional<Run> at(Location line, uint32_t position) const;

 private:
  struct Line {
    std::vector<uint32_t> starts, values;
  };

  bool is_stale(uint32_t step, uint32_t position) const;

  const Steps& steps_;
  std::map<Location, Line> lines_;
  std::vector<std::vector<uint32_t>> entries_;  ///< By scope.
};

}  // namespace shaderprobe
