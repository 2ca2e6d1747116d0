#include "replay/live/event_list.h"

#include <map>

#include "replay/error.h"

namespace shaderprobe::live {
namespace {

void describe(Event& event, const layer::Command& command) {
  event.kind = command.traces_rays ? "trace-rays" : command.is_dispatch ? "dispatch" : "draw";
  event.name += "()";
  event.is_mesh = command.is_mesh;
  event.indexed = command.indexed;
  event.size_unknown = command.indirect;
  if (!command.is_draw() || command.is_mesh) {
    event.groups = command.counts;
    event.first_group = command.first;
    return;
  }
  event.vertices = command.counts[0];
  event.instances = command.counts[1];
  event.first_vertex = command.first[0];
  event.first_instance = command.first[1];
}

}  // namespace

std::vector<SubmittedEvent> EventList::add(const layer::Submission& submission) {
  using Kind = layer::Item::Kind;
  std::map<uint64_t, layer::PipelineReport> pipelines;
  for (const layer::PipelineReport& pipeline : submission.pipelines)
    pipelines.emplace(pipeline.id, pipeline);
  std::vector<SubmittedEvent> works;
  for (const layer::Item& item : submission.items) {
    const auto id = static_cast<uint32_t>(events_.size() + 1);
    Event& event = events_.emplace_back(
        Event{id, "marker", item.name, open_markers_.empty() ? 0 : open_markers_.back()});
    if (item.kind == Kind::BeginLabel) {
      open_markers_.push_back(id);
    } else if (item.kind == Kind::EndLabel) {
      event.kind = "end-marker";
      // It may end one that an earlier frame began.
      if (!open_markers_.empty()) open_markers_.pop_back();
    } else {
      if (item.command >= submission.commands.size())
        throw ReplayError("the layer's list of commands makes no sense");
      const layer::Command& command = submission.commands[item.command];
      describe(event, command);
      event.target = item.target;
      works.push_back({{event, command, pipelines[command.pipeline]}, item.slot, item.problem});
    }
  }
  return works;
}

}  // namespace shaderprobe::live
