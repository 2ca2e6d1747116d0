#pragma once

// Reads what the worker sends. A driver that has gone wrong can damage any of it.

#include "instrument/values/value_json.h"
#include "replay/session/event.h"
#include "replay/session/fidelity.h"
#include "replay/session/image.h"

namespace shaderprobe {

/// The result in a line from the worker; nothing if the line makes no sense. Throws WorkerFailure.
std::optional<Json> result_in_line(std::string_view line);

// Each throws ReplayError if the result is not what the call gives.
std::vector<Event> events_in(const Json& result);
/// Their sizes add up to no more than `bulk_bytes`.
std::vector<Outputs::Resource> outputs_in(const Json& result, size_t bulk_bytes);
/// Nothing if its format cannot be shown.
std::optional<Image> image_in(const Json& result, std::span<const std::byte> bulk);

}  // namespace shaderprobe
