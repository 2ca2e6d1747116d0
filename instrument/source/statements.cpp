#include "instrument/source/statements.h"

#include <algorithm>

#include "instrument/source/identifiers.h"

namespace shaderprobe {
namespace {

/// In each direction. A table of constants may go on for thousands.
constexpr uint32_t kMaxStatementLines = 16;

bool continues(std::string_view line, std::string_view next) {
  constexpr std::string_view kOperators = "+-*/%=&|^<>?:,.";
  const auto is_operator = [&](char letter) { return kOperators.find(letter) != kOperators.npos; };
  line = code_of_line(line);
  next = code_of_line(next);
  if (line.empty() || next.empty() || line[0] == '#' || next[0] == '#') return false;
  if (line.ends_with(';') || line.ends_with('{') || line.ends_with("*/") ||
      line.starts_with("case ") || line.starts_with("default")) {
    return false;
  }
  if (is_operator(line.back()) || line.ends_with('(') || line.ends_with('[')) return true;
  if (next.starts_with("++") || next.starts_with("--") || next.starts_with("/*")) return false;
  return is_operator(next[0]) || next[0] == ')' || next[0] == ']';
}

}  // namespace

std::string_view code_of_line(std::string_view line) {
  line = line.substr(0, line.find("//"));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

LineRange statement_around(const std::vector<std::string>& lines, uint32_t line) {
  LineRange range{line, line};
  if (line - 1 >= lines.size()) return range;
  while (range.first > 1 && line - range.first < kMaxStatementLines &&
         continues(lines[range.first - 2], lines[range.first - 1])) {
    --range.first;
  }
  while (range.last < lines.size() && range.last - line < kMaxStatementLines &&
         continues(lines[range.last - 1], lines[range.last])) {
    ++range.last;
  }
  return range;
}

LineRange statement_at(const Source& source, Location at) {
  if (source.origin > SourceOrigin::Lines || at.file >= source.files.size())
    return {at.line, at.line};
  return statement_around(source.files[at.file].lines, at.line);
}

bool statement_mentions(const Source& source, Location at, std::string_view word) {
  const LineRange range = statement_at(source, at);
  for (uint64_t line = range.first; line <= range.last; ++line) {
    const Location place{at.file, static_cast<uint32_t>(line)};
    if (std::ranges::count(identifiers_in(source.text(place)), word) != 0) return true;
  }
  return false;
}

}  // namespace shaderprobe
