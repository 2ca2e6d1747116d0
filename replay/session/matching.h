#pragma once

#include <optional>

#include "replay/target/event.h"

namespace shaderprobe {

/// Pairs the commands that the layer saw in a replay of the whole frame with RenderDoc's draws
/// and dispatches. Both are in the order in which they ran; nothing comes back unless their
/// number, kinds and arguments all agree.
std::optional<std::vector<ShaderEvent>> match_frame(const std::vector<Event>& events,
                                                    const layer::ReplayReport& report);

/// The command of a replay of `event` alone. Throws ReplayError unless there is exactly one.
ShaderEvent match_event(const Event& event, const layer::ReplayReport& report);

}  // namespace shaderprobe
