#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// Which of several invocations with one cell is shown. One that was not discarded always wins.
enum class Precedence : uint8_t { LastPrimitive, Nearest, Farthest };

struct WatchOptions {
  std::string variable;
  /// Its value after this line last ran, in place of its last value.
  std::optional<LineName> line;
  Precedence precedence = Precedence::LastPrimitive;

  auto operator<=>(const WatchOptions&) const = default;
};

struct WatchModule {
  spirv::Words words;
  TypeTable types;
  TypeId type = kNone;
  std::string file;  ///< Of the line.
  std::vector<std::string> warnings;

  uint32_t cell_words() const { return kContestWords + 1 + types[type].words; }
};

/// A cell is a Contest, a mask of the words that were written, and the value's words. The grid
/// starts at the box's first row. The header's `matches` counts invocations that found their cell
/// taken. Throws InputError if the shader has no such variable or line.
WatchModule instrument_watch(const spirv::Module& module, const SourceMap& source,
                             const ProbeOptions& probe, const WatchOptions& options);

}  // namespace shaderprobe
