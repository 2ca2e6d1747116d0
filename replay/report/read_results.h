#pragma once

// Reads back the JSON of the reports. Each throws InputError, or nlohmann's exceptions for a field
// that is missing or of the wrong type.

#include "instrument/values/value_json.h"
#include "replay/analysis/heatmap.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/ranking.h"

namespace shaderprobe {

std::vector<Event> events_from_json(const Json& json);

Ranking ranking_from_json(const Json& json);

ProfileResult profile_from_json(const Json& json);
/// `cells` are those that the JSON only sums up.
Heatmap heatmap_from_json(const Json& json, std::vector<uint64_t> cells);

}  // namespace shaderprobe
