#pragma once

#include <iosfwd>

#include "replay/analysis/ranking.h"

namespace shaderprobe {

Json events_to_json(const std::vector<Event>& events);
void write_events_text(std::ostream& out, const std::vector<Event>& events);

/// `state` is from Session::state.
void write_state_text(std::ostream& out, const Event& event, const Json& state);

Json ranking_to_json(const Ranking& ranking);
void write_ranking_text(std::ostream& out, const Ranking& ranking, size_t most_rows);

}  // namespace shaderprobe
