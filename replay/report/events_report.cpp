#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "replay/report/frame_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

std::string size_of(const Event& event) {
  if (event.size_unknown) return "size not known";
  if (!event.is_draw() || event.is_mesh) {
    return fmt::format("{} {}", fmt::join(event.groups, "x"),
                       event.traces_rays() ? "rays" : "workgroups");
  }
  const std::string text = grouped(event.vertices) + (event.indexed ? " indices" : " vertices");
  return event.instances == 1 ? text : text + ", " + grouped(event.instances) + " instances";
}

}  // namespace

std::string details_of(const Event& event) {
  if (!event.runs_shaders()) return {};
  const std::string text = size_of(event);
  return event.target.empty() ? text : text + ", to " + event.target;
}

Json event_to_json(const Event& event) {
  Json json = {{"id", event.id}, {"kind", event.kind}, {"name", event.name}};
  if (event.parent != 0) json["parent"] = event.parent;
  if (event.is_draw()) {
    json.update({{"vertices", event.vertices},
                 {"instances", event.instances},
                 {"indexed", event.indexed},
                 {"first_vertex", event.first_vertex},
                 {"first_instance", event.first_instance}});
    if (!event.target.empty()) json["target"] = event.target;
  }
  if (event.is_dispatch() || event.is_mesh) json["workgroups"] = event.groups;
  if (event.first_group != std::array{0U, 0U, 0U}) json["first_workgroup"] = event.first_group;
  if (event.traces_rays()) json["rays"] = event.groups;
  for (const char* size : {"vertices", "instances", "workgroups", "rays"}) {
    if (event.size_unknown && json.contains(size)) json[size] = nullptr;
  }
  return json;
}

Json events_to_json(const std::vector<Event>& events) {
  Json list = Json::array();
  for (const Event& event : events) list.push_back(event_to_json(event));

  return {{"format", kJsonFormat}, {"kind", "events"}, {"events", list}};
}

void write_events_text(std::ostream& out, const std::vector<Event>& events) {
  Table table({"event", "<kind", "<name"});
  std::map<uint32_t, size_t> depths;
  for (const Event& event : events) {
    const size_t depth = depths[event.id] = event.parent == 0 ? 0 : depths[event.parent] + 1;
    if (event.is_bookkeeping()) continue;
    const std::string details = details_of(event);
    table.add({std::to_string(event.id), event.kind,
               std::string(2 * depth, ' ') + event.name + (details.empty() ? "" : "  " + details)});
  }
  table.write(out);
}

}  // namespace shaderprobe
