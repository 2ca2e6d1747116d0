#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "instrument/source/source.h"

namespace shaderprobe {

/// The lines, from 1, over which one statement is written.
struct LineRange {
  uint32_t first = 0, last = 0;

  bool operator==(const LineRange&) const = default;
};

/// A statement goes on across a line end that has an operator, a comma or a bracket beside it.
LineRange statement_around(const std::vector<std::string>& lines, uint32_t line);
LineRange statement_at(const Source& source, Location at);

/// Whether the statement at that place has `word` among its identifiers.
bool statement_mentions(const Source& source, Location at, std::string_view word);

/// Without its indent and any `//` comment.
std::string_view code_of_line(std::string_view line);

}  // namespace shaderprobe
