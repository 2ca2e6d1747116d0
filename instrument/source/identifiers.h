#pragma once

#include <cctype>
#include <string_view>
#include <vector>

namespace shaderprobe {

/// The words of a line of GLSL or of disassembly, `%12` among them.
inline std::vector<std::string_view> identifiers_in(std::string_view line) {
  const auto is_letter = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '%';
  };
  std::vector<std::string_view> found;
  for (size_t at = 0; at < line.size(); ++at) {
    const size_t start = at;
    while (at < line.size() && is_letter(line[at])) ++at;
    if (at > start) found.push_back(line.substr(start, at - start));
  }
  return found;
}

}  // namespace shaderprobe
