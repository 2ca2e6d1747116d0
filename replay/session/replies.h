#pragma once

// Reads what the worker sends. A driver that has gone wrong can damage any of it.

#include <map>

#include "instrument/values/value_json.h"
#include "replay/session/resources.h"
#include "replay/target/event.h"
#include "replay/target/fidelity.h"
#include "replay/target/image.h"

namespace shaderprobe {

/// The result in a line from the worker; nothing if the line makes no sense. Throws WorkerFailure.
std::optional<Json> result_in_line(std::string_view line);

/// Batch records keep an output in the same form. Throws nlohmann's exceptions.
Output output_from_json(const Json& json);
Json output_to_json(const Output& output);

// Each throws ReplayError if the result is not what the call gives.
std::vector<Event> events_in(const Json& result);
/// Their sizes add up to no more than `bulk_bytes`.
std::vector<Output> outputs_in(const Json& result, size_t bulk_bytes);
std::map<uint64_t, Resource> resources_in(const Json& result);
Ending ending_in(const Json& result);
std::optional<std::vector<TransferRegion>> regions_in(const Json& result);
/// Nothing if its format cannot be shown.
std::optional<Image> image_in(const Json& result, std::span<const std::byte> bulk);

}  // namespace shaderprobe
