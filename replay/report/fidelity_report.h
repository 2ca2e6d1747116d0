#pragma once

#include "instrument/values/value_json.h"
#include "replay/target/fidelity.h"

namespace shaderprobe {

/// Why Fidelity::cut_events are.
inline constexpr const char* kLoopsWereCut =
    "the driver ended its loops early, as lavapipe and llvmpipe do after 65,535 passes in all";

/// Without the cut events, which a result lists beside those that it skipped.
Json fidelity_to_json(const Fidelity& fidelity);
/// Throws nlohmann's exceptions.
Fidelity fidelity_from_json(const Json& json);

/// What of it casts doubt on the result.
std::vector<std::string> warnings_of(const Fidelity& fidelity);
/// One line on whether the probes changed the outputs.
std::string fidelity_line(const Fidelity& fidelity);

}  // namespace shaderprobe
