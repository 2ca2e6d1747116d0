#pragma once

#include "instrument/values/value_json.h"
#include "replay/analysis/timing.h"
#include "replay/report/fidelity_report.h"
#include "replay/target/selection.h"

namespace shaderprobe {

/// The start of a result's JSON object: format, capture, device, event, fidelity and warnings.
/// `kind` is the name of the command.
Json provenance_to_json(const Provenance& info, std::string_view kind = {});
/// Reads what it can of that back.
Provenance provenance_from_json(const Json& json);
/// A line for each reason.
std::vector<std::string> describe_skipped(const std::vector<Skipped>& skipped);
/// All that the user should be told: what was left out, the result's warnings, and any loss of
/// fidelity.
std::vector<std::string> warnings_of(const Provenance& info);

/// As the command line takes it, as in `--pixel 3,4`.
std::vector<std::string> options_of(const Selection& selection);

Json timing_to_json(const Timing& timing);
/// As in `subgroup clock: step 1, 3 repeats, spread 0.4%, overhead 1.02x`.
std::string timing_line(const Timing& timing);

/// Nanoseconds as milliseconds, or null.
Json milliseconds(std::optional<double> nanoseconds);

}  // namespace shaderprobe
