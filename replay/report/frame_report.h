#pragma once

#include <iosfwd>

#include "instrument/values/value_json.h"
#include "replay/analysis/ranking.h"

namespace shaderprobe {

/// As in `3 vertices, to Colour`. Empty unless it is a draw or a dispatch.
std::string details_of(const Event& event);
Json event_to_json(const Event& event);
Json events_to_json(const std::vector<Event>& events);
void write_events_text(std::ostream& out, const std::vector<Event>& events);

/// A line of an event's state, with the lines beneath it.
struct StateItem {
  std::string label, text;
  std::vector<StateItem> items;
  /// Of a constant whose text is all of its value: its name for --set.
  std::string setting;
};

/// `state` is from Session::state.
std::vector<StateItem> state_items(const Event& event, const Json& state);
/// Shows that many `elements` of each array. By default that is 16, or 2 if they are structs.
void write_state_text(std::ostream& out, const Event& event, const Json& state,
                      std::optional<uint32_t> elements = {});
/// Puts `{"count": N, "first": [...]}` in place of each longer array among the constants.
void fold_constants(Json& state, uint32_t elements);

Json ranking_to_json(const Ranking& ranking);
void write_ranking_text(std::ostream& out, const Ranking& ranking, size_t max_rows);

}  // namespace shaderprobe
