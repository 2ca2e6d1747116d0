#pragma once

#include <vector>

#include "replay/target/event.h"

namespace shaderprobe::ui {

/// Events that follow each other and do one thing, such as the draws of a pass to one target.
struct EventGroup {
  std::string title;
  std::vector<Event> events;
  /// Its last draw or dispatch. 0 if it has none.
  uint32_t last_work = 0;
};

/// Empty if the frame has markers around its work, or would make only one group of work.
std::vector<EventGroup> group_events(const std::vector<Event>& events);

/// The events whose pictures stand for a group or a marker, in order.
std::vector<uint32_t> pictured_events(const std::vector<Event>& events);

}  // namespace shaderprobe::ui
