#pragma once

#include <iosfwd>

#include "replay/analysis/ranking.h"

namespace shaderprobe {

/// As in `3 vertices, to Colour`. Empty unless it is a draw or a dispatch.
std::string details_of(const Event& event);
Json events_to_json(const std::vector<Event>& events);
void write_events_text(std::ostream& out, const std::vector<Event>& events);

/// A line of an event's state, with the lines beneath it.
struct StateItem {
  std::string label, text;
  std::vector<StateItem> items;
};

/// `state` is from Session::state.
std::vector<StateItem> state_items(const Event& event, const Json& state);
void write_state_text(std::ostream& out, const Event& event, const Json& state);

Json ranking_to_json(const Ranking& ranking);
void write_ranking_text(std::ostream& out, const Ranking& ranking, size_t most_rows);

}  // namespace shaderprobe
