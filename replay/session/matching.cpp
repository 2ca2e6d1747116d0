#include "replay/session/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "replay/error.h"

namespace shaderprobe {
namespace {

bool agree(const Event& event, const layer::Command& command) {
  if (event.is_dispatch() != command.is_dispatch || event.traces_rays() != command.traces_rays)
    return false;
  if (command.indirect) return true;
  return command.counts == (!command.is_draw() || command.is_mesh
                                ? event.groups
                                : std::array{event.vertices, event.instances, 1U});
}

ShaderEvent pair(const Event& event, const layer::Command& command,
                 const layer::ReplayReport& report) {
  const auto& all = report.pipelines;
  const auto found =
      std::ranges::lower_bound(all, command.pipeline, {}, &layer::PipelineReport::id);
  const bool known = found != all.end() && found->id == command.pipeline;
  return {event, command, known ? *found : layer::PipelineReport()};
}

}  // namespace

std::optional<std::vector<ShaderEvent>> match_frame(const std::vector<Event>& events,
                                                    const layer::ReplayReport& report) {
  std::unordered_map<uint32_t, uint32_t> runs;
  for (const layer::Command& command : report.commands) ++runs[command.recorded];
  std::vector<ShaderEvent> works;
  auto next = std::ranges::find_if(events, &Event::runs_shaders);
  for (const layer::Command& command : report.commands) {
    // An indirect draw of no draws is an event, but not if its count came from a buffer.
    const bool is_empty_event =
        command.draws == 0 && next != events.end() && next->name.ends_with("(0)");
    for (uint32_t draw = 0; draw < (is_empty_event ? 1 : command.draws); ++draw) {
      if (next == events.end() || !agree(*next, command)) return std::nullopt;
      ShaderEvent& work = works.emplace_back(pair(*next, command, report));
      work.in_frame = runs[command.recorded] == 1 && !command.feeds_back;
      work.draw_index = draw;
      next = std::ranges::find_if(next + 1, events.end(), &Event::runs_shaders);
    }
  }
  if (next != events.end()) return std::nullopt;
  return works;
}

ShaderEvent match_event(const Event& event, const layer::ReplayReport& report) {
  if (report.commands.size() != 1 || !agree(event, report.commands[0])) {
    throw ReplayError(
        fmt::format("the replay of event {} alone ran {} draws or dispatches that the layer knows, "
                    "and not just "
                    "that event, so its records could not be trusted",
                    event.id, report.commands.size()));
  }
  return pair(event, report.commands[0], report);
}

}  // namespace shaderprobe
