#pragma once

#include "instrument/values/value_json.h"
#include "replay/analysis/check.h"

namespace shaderprobe {

/// SARIF 2.1.0, with a result for each place in a shader. `trace_command` is as for the text.
Json check_to_sarif(const CheckResult& result, const std::string& trace_command);

}  // namespace shaderprobe
