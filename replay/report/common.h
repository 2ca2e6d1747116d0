#pragma once

#include "replay/analysis/result.h"
#include "replay/analysis/selection.h"

namespace shaderprobe {

/// The start of a result's JSON object: format, capture, device, event, fidelity and warnings.
Json provenance_to_json(const Provenance& about);
/// Reads what it can of that back.
Provenance provenance_from_json(const Json& json);
/// All that the user should be told: the result's warnings, and any loss of fidelity.
std::vector<std::string> warnings_of(const Provenance& about);
/// One line on whether the probes changed the outputs.
std::string fidelity_line(const Fidelity& fidelity);

/// As the command line takes it, as in `--pixel 3,4`.
std::vector<std::string> options_of(const Selection& selection);

Json timing_to_json(const Timing& timing);
/// As in `subgroup clock: step 1, 3 repeats, spread 0.4%, overhead 1.02x`.
std::string timing_line(const Timing& timing);

/// Nanoseconds as milliseconds, or null.
Json milliseconds(std::optional<double> nanoseconds);

}  // namespace shaderprobe
