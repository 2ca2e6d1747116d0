#include "instrument/source/front_end_noise.h"

#include <fmt/format.h>

namespace shaderprobe {
namespace {

/// As in `mat2(vec2(m[0].x, m[1].x), vec2(m[0].y, m[1].y))`.
std::string spelt_matrix(std::string_view array, size_t size) {
  std::string text = fmt::format("mat{}(", size);
  for (size_t column = 0; column < size; ++column) {
    text += fmt::format("{}vec{}(", column == 0 ? "" : ", ", size);
    for (size_t row = 0; row < size; ++row)
      text += fmt::format("{}{}[{}].{}", row == 0 ? "" : ", ", array, row, "xyzw"[column]);
    text += ')';
  }
  return text + ')';
}

std::string transposed_matrix(std::string_view array, size_t size) {
  std::string text = fmt::format("transpose(mat{}(", size);
  for (size_t row = 0; row < size; ++row)
    text += fmt::format("{}{}[{}]{}", row == 0 ? "" : ", ", array, row, size == 3 ? ".xyz" : "");
  return text + "))";
}

}  // namespace

std::string plain_name(std::string_view name) {
  for (const std::string_view prefix : {"in.var.", "param.var."}) {
    if (name.starts_with(prefix)) return std::string(name.substr(prefix.size()));
  }
  for (const std::string_view prefix : {"out.var.", "entryPointParam_"}) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    // Slang names the entry point, and then the member if it returns a struct.
    return "out_" + std::string(name.substr(name.find('.') + 1));
  }
  return std::string(name);
}

void fold_matrices(std::string& glsl) {
  constexpr size_t kLongestName = 256;
  for (const size_t size : {3, 4}) {
    const std::string start = fmt::format("mat{0}(vec{0}(", size);
    for (size_t at = 0; (at = glsl.find(start, at)) != std::string::npos; ++at) {
      const std::string rest = glsl.substr(at + start.size(), kLongestName);
      const std::string array = rest.substr(0, rest.find("[0].x, "));
      const std::string spelt = spelt_matrix(array, size);
      if (glsl.compare(at, spelt.size(), spelt) == 0)
        glsl.replace(at, spelt.size(), transposed_matrix(array, size));
    }
  }
}

}  // namespace shaderprobe
