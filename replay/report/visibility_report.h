#pragma once

#include "replay/history/visibility.h"

namespace shaderprobe {

void write_visibility_text(std::ostream& out, const Visibility& visibility);
Json visibility_to_json(const Visibility& visibility);

}  // namespace shaderprobe
