#include "qt_extension/document/event_groups.h"

#include <algorithm>
#include <map>

namespace shaderprobe::ui {
namespace {

/// Each takes a replay.
constexpr size_t kMaxThumbnails = 100;

std::string group_title(const Event& event) {
  if (!event.is_draw()) return event.is_dispatch() ? "Compute" : "Rays";
  return event.target.empty() ? "Draws" : event.target;
}

}  // namespace

std::vector<EventGroup> group_events(const std::vector<Event>& events) {
  std::vector<EventGroup> groups;
  std::vector<Event> waiting;  // Clears and the starts of passes go with the work after them.
  bool pass_has_ended = false;
  for (const Event& event : events) {
    if (event.runs_shaders() && event.parent != 0) return {};
    if (event.is_bookkeeping() || event.parent != 0) continue;
    pass_has_ended |= event.kind == "begin-pass";
    const bool ends_group = event.kind == "end-pass" && waiting.empty() && !groups.empty();
    (ends_group ? groups.back().events : waiting).push_back(event);
    if (!event.runs_shaders()) continue;
    if (std::exchange(pass_has_ended, false) || groups.empty() ||
        groups.back().title != group_title(event))
      groups.push_back({group_title(event)});
    std::ranges::move(waiting, std::back_inserter(groups.back().events));
    waiting.clear();
    groups.back().last_work = event.id;
  }
  if (groups.size() < 2) return {};
  if (!waiting.empty()) groups.push_back({"End of the frame", std::move(waiting)});
  return groups;
}

std::vector<uint32_t> pictured_events(const std::vector<Event>& events) {
  std::map<uint32_t, uint32_t> last_under;
  for (const Event& event : events) {
    if (event.runs_shaders() && event.parent != 0) last_under[event.parent] = event.id;
  }
  std::vector<uint32_t> ids;
  for (const EventGroup& group : group_events(events)) {
    if (group.last_work != 0) ids.push_back(group.last_work);
  }
  for (const auto& [marker, id] : last_under) ids.push_back(id);
  std::ranges::sort(ids);
  ids.resize(std::min(ids.size(), kMaxThumbnails));
  return ids;
}

}  // namespace shaderprobe::ui
