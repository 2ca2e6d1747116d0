#pragma once

#include <nlohmann/json.hpp>

#include "instrument/values/value_json.h"

namespace shaderprobe::batch {

/// For each of a record's events, the index of its old self among `before`, if it has one.
///
/// Events meet only under the same markers and if they are of one kind, and keep their order. Where
/// that leaves a choice, as when a draw was added, those that are most alike are paired.
std::vector<std::optional<size_t>> align_events(const Json& before, const Json& after);

}  // namespace shaderprobe::batch
