#pragma once

#include <optional>
#include <vector>

#include "instrument/values/value_json.h"
#include "replay/target/event.h"

namespace shaderprobe {

/// What is known of the replay that a report of the breadcrumbs layer speaks of.
struct ReplayedEvents {
  /// Empty if they are unknown.
  const std::vector<Event>& events;
  /// The event that was asked for, or nothing if the capture was being opened.
  std::optional<uint32_t> last;
  /// The events were listed with no shader run, so counts that shaders write were missing.
  bool from_dry_run = false;
};

/// Words such as `event 10, vkCmdDispatch(8, 8, 1), in label "blur"`, or none if nothing is in
/// flight. The report must hold every submission, expanded. Events are numbered only if all the
/// draws and dispatches that were submitted agree with them.
std::string describe_in_flight(const Json& report, const ReplayedEvents& replayed);

}  // namespace shaderprobe
