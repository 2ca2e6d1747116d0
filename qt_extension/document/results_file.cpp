#include "qt_extension/document/results_file.h"

#include <algorithm>

#include "replay/saved/saved_results.h"

namespace shaderprobe::ui {
namespace {

/// A member of an outcome's value, which it keeps alive.
template <class Value, class Member>
std::shared_ptr<const Member> member_of(const Outcome<Value>& outcome, Member Value::*member) {
  return {outcome.value, outcome ? &(*outcome.*member) : nullptr};
}

template <class Value, class Source>
void wrap(Outcome<Value>& outcome, const std::shared_ptr<Source>& source) {
  if (source) outcome.value = std::make_shared<Value>(*source);
}

}  // namespace

void save_panel_results(const std::filesystem::path& path, const Results& results) {
  SavedResults saved{
      .info = {.capture = results.frame->capture, .device = results.frame->device},
      .events = results.frame->events,
      .picture = member_of(results.image ? results.image : results.picture, &Picture::image),
      .trace = member_of(results.trace, &TraceInfo::result),
      .heatmap = member_of(results.heat, &HeatInfo::map),
      .profile = results.profile.value,
      .ranking = results.ranking.value,
      .messages = results.messages.value,
      .findings = results.findings.value};
  if (results.event) {
    saved.info.event = results.event->event.id;
    saved.state = std::make_shared<Json>(Json::parse(results.event->state_json));
  }
  if (results.overlay && results.overlay->to_json) {
    const Json json = results.overlay->to_json();
    saved.others[json.at("kind")] = json;
  }
  if (results.chain) saved.others["why"] = Json::parse(results.chain->json_text);
  save_results(path, saved);
}

Results load_panel_results(const std::filesystem::path& path) {
  Results results;
  load_results(path, [&](const SavedResults& saved) {
    results = {.frame = {std::make_shared<FrameInfo>(
                   FrameInfo{saved.info.capture, saved.info.device, saved.events})},
               .profile = {saved.profile},
               .ranking = {saved.ranking},
               .messages = {saved.messages},
               .findings = {saved.findings}};
    const Event* event = event_with_id(saved.events, saved.info.event.value_or(0));
    if (saved.state && event != nullptr)
      results.event.value = std::make_shared<EventInfo>(*event, *saved.state);
    wrap(results.picture, saved.picture);
    wrap(results.trace, saved.trace);
    wrap(results.heat, saved.heatmap);
    if (saved.others.contains("why"))
      results.chain.value = std::make_shared<Chain>(saved.others.at("why"));
    for (const auto& [kind, read] : overlay_readers()) {
      if (saved.others.contains(kind))
        results.overlay.value = std::make_shared<Overlay>(read(saved.others.at(kind)));
    }
  });
  return results;
}

}  // namespace shaderprobe::ui
