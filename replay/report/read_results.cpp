#include "replay/report/read_results.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include "instrument/source/source_json.h"
#include "replay/report/common.h"

namespace shaderprobe {
namespace {

template <class Number>
std::optional<Number> optional_at(const Json& json, const char* key) {
  const auto found = json.find(key);
  return found == json.end() || found->is_null() ? std::nullopt
                                                 : std::optional(found->get<Number>());
}

std::optional<double> nanoseconds_at(const Json& json, const char* key) {
  const std::optional<double> time = optional_at<double>(json, key);
  return time ? std::optional(*time * 1e6) : std::nullopt;
}

Timing timing_from_json(const Json& json) {
  return {enum_at<Clock>(json, "clock", kClockNames),
          {json.at("step"), json.at("bits"), json.at("read_ticks")},
          json.at("repeats"),
          json.at("sampled"),
          json.at("probe_ticks"),
          json.at("distortion"),
          optional_at<double>(json, "spread").value_or(0),
          nanoseconds_at(json, "plain_ms"),
          nanoseconds_at(json, "probed_ms"),
          json.at("plain_ms").is_null() ? std::nullopt : optional_at<double>(json, "overhead")};
}

Cost cost_from_json(const Json& json, const char* instructions) {
  Cost cost{json.value(instructions, uint64_t{0})};
  // No subgroup has more lanes than this.
  constexpr double kLeastUse = 1.0 / 128;
  const double lanes =
      static_cast<double>(cost.instructions) /
      std::clamp(optional_at<double>(json, "lane_use").value_or(1), kLeastUse, 1.0);
  if (optional_at<double>(json, "lane_use") && lanes < 0x1p63) cost.lanes = std::llround(lanes);
  return cost;
}

Saving saving_from_json(const Json& json, const Source& source) {
  Saving saving{.kind = enum_at<Saving::Kind>(json, "kind", kSavingKindNames),
                .name = json.at("name"),
                .location = location_at(json, source),
                .last_line = json.value("last_line", 0U),
                .reason = json.value("reason", "")};
  if (json.at("saving").is_null()) return saving;
  saving.method = enum_at<SavingMethod>(json, "saving_method", kSavingMethodNames);
  saving.share = json["saving"];
  saving.spread = json.at("saving_spread");
  return saving;
}

ProfileNode node_from_json(const Json& json, const Source& source) {
  ProfileNode node{.kind = enum_at<Region::Kind>(json, "kind", kRegionKindNames),
                   .name = json.at("name"),
                   .location = location_at(json, source),
                   .function = json.value("function", ""),
                   .calls = json.at("calls"),
                   .iterations = json.value("iterations", uint64_t{0}),
                   .self = {json.at("self_instructions")},
                   .total = cost_from_json(json, "total_instructions")};
  for (size_t clock = 0; clock < kClockNames.size() && json.contains("clocks"); ++clock) {
    const auto ticks = json["clocks"].find(kClockNames[clock]);
    if (ticks == json["clocks"].end()) continue;
    node.self.ticks[clock].repeats =
        ticks->value("self_by_repeat", std::vector{ticks->at("self_ticks").get<double>()});
    node.total.ticks[clock].repeats =
        ticks->value("total_by_repeat", std::vector{ticks->at("total_ticks").get<double>()});
  }
  return node;
}

/// The lists of a profile hold all its shaders' entries. `first_node` is this one's in the tree.
ShaderProfile shader_from_json(const Json& profile, const Json& json, size_t index,
                               size_t first_node) {
  ShaderProfile shader{enum_at<Stage>(json, "stage", kStageNames), source_from_json(json),
                       json.at("invocations")};
  const auto read = [&](const char* key, const std::function<void(const Json&)>& add) {
    for (const Json& entry : profile.at(key)) {
      if (entry.at("stage") == json["stage"] && entry.value("shader", index) == index) add(entry);
    }
  };
  const Source& source = shader.source;
  read("functions",
       [&](const Json& at) { shader.functions.push_back(node_from_json(at, source)); });
  read("regions", [&](const Json& at) { shader.regions.push_back(node_from_json(at, source)); });
  read("tree", [&](const Json& at) {
    ProfileNode node = node_from_json(at, source);
    if (const auto parent = optional_at<size_t>(at, "parent")) {
      if (*parent - first_node >= shader.tree.size()) throw InputError("a parent is out of range");
      node.parent = static_cast<uint32_t>(*parent - first_node);
    }
    shader.tree.push_back(std::move(node));
  });
  read("lines", [&](const Json& at) {
    shader.lines.push_back(
        {location_at(at, source), at.at("hits"), cost_from_json(at, "instructions"),
         at.value("texture_reads", uint64_t{0}), at.value("buffer_reads", uint64_t{0}),
         at.value("uniform_reads", false), at.value("uniform_value", false)});
  });
  if (profile.contains("savings"))
    read("savings",
         [&](const Json& at) { shader.savings.push_back(saving_from_json(at, source)); });
  shader.helper_share = optional_at<double>(json, "helper_share");
  shader.overdraw = optional_at<double>(json, "overdraw");
  for (const Json& at : json.value("statistics", Json::array()))
    shader.statistics.push_back({at.at("name"), at.at("description"), at.at("value")});
  for (const Json& at : json.value("lines_not_run", Json::array()))
    shader.lines.push_back({location_at(at, source)});
  std::ranges::stable_sort(shader.lines, {}, &LineCost::location);
  read("branches", [&](const Json& at) {
    shader.branches.push_back({location_at(at, source), at.at("hits"),
                               optional_at<uint64_t>(at, "taken"),
                               optional_at<uint64_t>(at, "divergent")});
  });
  if (shader.tree.empty() && shader.functions.size() + shader.regions.size() != 0)
    throw InputError("a shader has functions and no call tree");
  return shader;
}

Event event_from_json(Json json) {
  const bool is_mesh = json["kind"] == "draw" && json.contains("workgroups");
  // A live run gives null for sizes that it does not know.
  bool size_unknown = false;
  for (const char* size : {"vertices", "instances", "workgroups", "rays"}) {
    if (json.contains(size) && json[size].is_null()) size_unknown = json.erase(size) != 0;
  }
  return {.id = json.at("id"),
          .kind = json.at("kind"),
          .name = json.at("name"),
          .parent = json.value("parent", 0U),
          .vertices = json.value("vertices", 0U),
          .instances = json.value("instances", 0U),
          .first_vertex = json.value("first_vertex", 0U),
          .first_instance = json.value("first_instance", 0U),
          .indexed = json.value("indexed", false),
          .target = json.value("target", ""),
          .groups = json.value("workgroups", json.value("rays", std::array<uint32_t, 3>{})),
          .first_group = json.value("first_workgroup", std::array<uint32_t, 3>{}),
          .is_mesh = is_mesh,
          .size_unknown = size_unknown};
}

}  // namespace

std::vector<Event> events_from_json(const Json& json) {
  std::vector<Event> events;
  for (const Json& event : json.at("events")) events.push_back(event_from_json(event));
  return events;
}

Ranking ranking_from_json(const Json& json) {
  Ranking ranking{provenance_from_json(json)};
  for (const Json& cost : json.at("shaders")) {
    ranking.shaders.push_back({.stage = enum_at<Stage>(cost, "stage", kStageNames),
                               .name = cost.at("name"),
                               .entry = cost.at("entry"),
                               .events = cost.at("events"),
                               .invocations = cost.at("invocations"),
                               .instructions = cost.at("instructions"),
                               .time = nanoseconds_at(cost, "gpu_ms")});
  }
  for (const Json& cost : json.at("events")) {
    EventCost& event =
        ranking.events.emplace_back(EventCost{.event = event_from_json(cost),
                                              .instructions = cost.at("instructions"),
                                              .time = nanoseconds_at(cost, "gpu_ms")});
    for (const Json& stage : cost.at("stages")) {
      event.stages.push_back({enum_at<Stage>(stage, "stage", kStageNames), stage.at("shader"),
                              stage.at("invocations"), stage.at("instructions")});
      if (event.stages.back().shader >= ranking.shaders.size())
        throw InputError("a shader is out of range");
    }
  }
  return ranking;
}

ProfileResult profile_from_json(const Json& json) {
  ProfileResult result{.info = provenance_from_json(json),
                       .gpu_time = nanoseconds_at(json, "gpu_ms"),
                       .is_on_cpu = json.value("cpu_driver", false)};
  for (const Json& timing : json.at("timings")) result.timings.push_back(timing_from_json(timing));
  size_t first_node = 0;
  for (const Json& shader : json.at("shaders")) {
    result.shaders.push_back(shader_from_json(json, shader, result.shaders.size(), first_node));
    first_node += result.shaders.back().tree.size();
  }
  return result;
}

Heatmap heatmap_from_json(const Json& json, std::vector<uint64_t> cells) {
  Heatmap map{provenance_from_json(json),
              enum_at<Metric>(json, "metric", kMetricNames),
              enum_at<Stage>(json, "stage", kStageNames),
              json.value("function", ""),
              json.at("width"),
              json.at("height"),
              json.at("tile"),
              std::move(cells)};
  for (const Json& target : json.at("targets")) {
    map.targets.push_back(
        {target.at("name"), target.at("width"), target.at("height"), target.at("events")});
  }
  for (const Json& event : json.at("events")) {
    map.events.push_back({event.at("id"), optional_at<uint64_t>(event, "invocations"),
                          optional_at<uint64_t>(event, "sum")});
  }
  map.target = optional_at<uint32_t>(json, "target");
  if (json.contains("timing")) map.timing = timing_from_json(json["timing"]);
  const auto fits = [&](const HeatmapTarget& target) {
    return !target.events.empty() && target.width <= uint64_t{map.width} * map.tile[0] &&
           target.height <= uint64_t{map.height} * map.tile[1];
  };
  if (map.cells.empty() || map.cells.size() != uint64_t{map.width} * map.height ||
      map.events.empty() || map.tile[0] == 0 || map.tile[1] == 0 ||
      (map.target && (*map.target >= map.targets.size() || !fits(map.targets[*map.target])))) {
    throw InputError("the heatmap's sizes do not agree");
  }
  return map;
}

}  // namespace shaderprobe
