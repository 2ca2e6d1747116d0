#pragma once

#include <iosfwd>

#include "instrument/values/value_json.h"
#include "replay/analysis/printf.h"

namespace shaderprobe {

/// A line for each line of each message, after its event, its invocation and its place.
void write_messages_text(std::ostream& out, const PrintfResult& result);
/// Messages are written one by one, so that a million need no document in memory.
void write_messages_json(std::ostream& out, const PrintfResult& result);
/// Throws InputError, or nlohmann's exceptions.
PrintfResult messages_from_json(const Json& json);

}  // namespace shaderprobe
