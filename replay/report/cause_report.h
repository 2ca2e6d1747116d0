// The words and the JSON for what differs between two captures, which `diff` and `batch` share.
#pragma once

#include "instrument/values/value_json.h"
#include "replay/compare/alteration.h"

namespace shaderprobe {

/// As in `event 408 (World/Crate), a draw with crate.frag`, or `event 12, now 14, a clear`.
std::string title_of(const DifferingEvent& event);
/// As in `tint: {1, 0, 0} -> {0, 1, 0} (constant of the fragment shader, crate.frag:9)`.
std::string describe(const Alteration& alteration);
/// As in `It runs 1,200 instructions, and ran 300`. Empty if they are much the same.
std::string cost_line(const DifferingEvent& event);
/// As in `8 dispatch(es): 508, 511, ...`, with a part for each kind.
std::string list_events(const std::vector<DifferingEvent>& events);
/// A cause, with the later ones that have the same changes, as one object has in several passes.
struct CauseGroup {
  const DifferingEvent* first;
  std::vector<DifferingEvent> others;
};
std::vector<CauseGroup> group_causes(const std::vector<DifferingEvent>& causes);
/// A value of an Alteration, shortened, with each number to the digits that tell it from `other`.
std::string value_text(const std::string& value, const std::string& other);

Json alteration_to_json(const Alteration& alteration);
/// An effect has no `changes`.
Json differing_event_to_json(const DifferingEvent& event, bool is_cause);
/// Throws InputError, or nlohmann's exceptions.
DifferingEvent differing_event_from_json(const Json& json);

}  // namespace shaderprobe
