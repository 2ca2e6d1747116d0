#include "replay/compare/alteration.h"

#include <fnmatch.h>

#include <algorithm>

namespace shaderprobe {

bool is_ignored(const Alteration& alteration, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& given) {
    // Brackets hold an index here.
    std::string pattern;
    for (const char letter : given) pattern.append(letter == '[' ? 1 : 0, '\\').push_back(letter);
    for (const char* before : {"", "*."}) {
      for (const char* after : {"", ".*", "\\[*"}) {
        if (fnmatch((before + pattern + after).c_str(), alteration.name.c_str(), 0) == 0)
          return true;
      }
    }
    return false;
  });
}

}  // namespace shaderprobe
