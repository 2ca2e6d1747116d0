#pragma once

#include <iosfwd>

#include "instrument/values/value_json.h"
#include "replay/analysis/check.h"

namespace shaderprobe {

/// As in `sqrt makes a NaN`.
std::string describe(const Finding& finding);
/// That of the first of some findings at one place, with how often and where they all happen.
std::string describe_group(const std::vector<Finding>& findings, const std::vector<size_t>& group);
/// The options that select its example, as in `--pixel 3,4`.
std::string select_text(const Finding& finding);
/// As in `a = -1, result = nan`.
std::string operands_text(const Finding& finding);

/// As in `2 findings in 5 events.`
std::string summary_of(const CheckResult& result);
/// `trace_command` starts the command that traces each example, as in `shaderprobe trace a.rdc`.
void write_check_text(std::ostream& out, const CheckResult& result,
                      const std::string& trace_command, const std::string& command_end = {});
Json finding_to_json(const Finding& finding);
Json check_to_json(const CheckResult& result);

// These throw InputError, or nlohmann's exceptions.
Finding finding_from_json(const Json& json);
CheckResult check_from_json(const Json& json);

}  // namespace shaderprobe
