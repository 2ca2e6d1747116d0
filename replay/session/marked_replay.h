#pragma once

// Normal replays hold no markers, which would disturb their timings. After a hang or a loss, the
// replay is run once more with the breadcrumbs layer beneath RenderDoc.

#include "replay/session/session.h"

namespace shaderprobe {

bool is_hang_or_loss(const ReplayError& error);

/// Opens the capture in a fresh worker with markers, and then calls `again`, which repeats the
/// replay up to event `last`. Returns words to append to the error's message. `events` is empty if
/// the capture has never opened. Throws only Cancelled.
std::string find_in_flight(const std::filesystem::path& capture, const SessionOptions& options,
                           const std::vector<Event>& events, std::optional<uint32_t> last = {},
                           const std::function<void(Worker&)>& again = {});

}  // namespace shaderprobe
