#include "replay/text/markup.h"

#include <array>

#include "replay/text/text.h"

namespace shaderprobe {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    const size_t special = std::string_view("<>&\"'").find(letter);
    constexpr std::array kEntities = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    special == std::string_view::npos ? safe.append(1, letter) : safe.append(kEntities[special]);
  }
  return safe;
}

}  // namespace shaderprobe
