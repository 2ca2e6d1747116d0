#pragma once

// Normal replays hold no markers, which would disturb their timings. After a hang or a loss, the
// replay is run once more with the breadcrumbs layer beneath RenderDoc.

#include "replay/session/session.h"

namespace shaderprobe {

bool is_hang_or_loss(const ReplayError& error);

/// Repeats what failed in a worker that has opened the capture. It sets `last` just before it
/// replays up to that event, so that no earlier replay is taken for that one.
using Repeat = std::function<void(Worker& fresh, std::optional<uint32_t>& last)>;

/// Returns words to append to the error's message. `events` is empty if the capture has never
/// opened. Throws only Cancelled.
std::string find_in_flight(const std::filesystem::path& capture, const SessionOptions& options,
                           const std::vector<Event>& events, const Repeat& again = {});

}  // namespace shaderprobe
