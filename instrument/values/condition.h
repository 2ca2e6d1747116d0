#pragma once

#include <string>

#include "instrument/record_layout.h"

namespace shaderprobe {

/// `NAME OP NUMBER`. The name is built into the probes; the rest is data in their header.
struct Condition {
  std::string name;
  std::array<RankRange, 4> ranges;
  std::string text;  ///< As it was written.
};

/// The number may also be `true`, `false`, `inf`, `-inf` or, with == and !=, `nan`. Against a
/// float it is rounded to a float first, as a literal in the shader would be. Throws InputError.
Condition parse_condition(std::string_view text);

}  // namespace shaderprobe
