#pragma once

#include "replay/history/history.h"

namespace shaderprobe {

using Resources = std::map<uint64_t, Resource>;

void write_history_text(std::ostream& out, const History& history, const Resources& resources);
Json history_to_json(const History& history, const Resources& resources);

/// As in `output {1, 0, 0, 1}, masked`, or the test that it failed.
std::string account_of(const TexelWrite& write, const Resources& resources);
/// As in `Radiance at 3,4, mip 2`.
std::string texel_text(const Texel& texel, const Resources& resources);
/// `resource`, `id`, `pixel`, `mip`, `layer` and `sample`.
Json texel_to_json(const Texel& texel, const Resources& resources);
/// As in `{0.25, 1, 0}`, to four digits.
std::string numbers_text(const TexelValue& value);
Json numbers_to_json(const TexelValue& value);

}  // namespace shaderprobe
