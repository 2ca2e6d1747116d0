#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "instrument/source/source_json.h"
#include "replay/report/common.h"
#include "replay/report/profile_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

Json or_null(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

/// `saving` may be null.
Json saving_fields(const Saving* saving) {
  if (saving == nullptr || !saving->method)
    return {{"saving", nullptr}, {"saving_method", nullptr}};
  return {{"saving", saving->share},
          {"saving_method", kSavingMethodNames[static_cast<size_t>(*saving->method)]},
          {"saving_spread", saving->spread}};
}

Json saving_to_json(const ProfileResult& result, const ShaderProfile& shader,
                    const Saving& saving) {
  Json json = {{"name", saving.name},
               {"kind", kSavingKindNames[static_cast<size_t>(saving.kind)]},
               {"stage", name_of(shader.stage)},
               {"shader", &shader - result.shaders.data()}};
  add_location(json, shader.source, saving.location);
  if (saving.kind == Saving::Kind::Range) json["last_line"] = saving.last_line;
  json.update(saving_fields(&saving));
  json["saving_ms"] = milliseconds(result.time_saved(saving));
  if (!saving.reason.empty()) json["reason"] = saving.reason;
  return json;
}

Json line_fields(const ShaderProfile& shader, const LineCost& line) {
  Json json = {{"instructions", line.cost.instructions},
               {"texture_reads", line.texture_reads},
               {"buffer_reads", line.buffer_reads},
               {"lane_use", or_null(line.cost.lane_use())}};
  if (line.has_uniform_reads) json["uniform_reads"] = true;
  if (line.has_uniform_value) json["uniform_value"] = true;
  json.update(saving_fields(shader.saving_of(line.location)));
  return json;
}

Json node_to_json(const ProfileResult& result, const ShaderProfile& shader,
                  const ProfileNode& node) {
  Json json = {{"name", node.name},
               {"kind", kRegionKindNames[static_cast<size_t>(node.kind)]},
               {"stage", name_of(shader.stage)},
               {"shader", &shader - result.shaders.data()}};
  add_location(json, shader.source, node.location);
  if (!node.is_function()) json["function"] = node.function;
  json["calls"] = node.calls;
  if (node.kind == Region::Kind::Loop) json["iterations"] = node.iterations;
  json["total_ticks"] = json["self_ticks"] = nullptr;
  for (const Timing& timing : result.timings) {
    Json ticks = {{"total_ticks", std::llround(node.total.on(timing.clock).mean())},
                  {"self_ticks", std::llround(node.self.on(timing.clock).mean())},
                  {"spread", node.total.on(timing.clock).spread()}};
    if (&timing == result.timings.data()) json.update(ticks);
    ticks.update({{"total_by_repeat", node.total.on(timing.clock).repeats},
                  {"self_by_repeat", node.self.on(timing.clock).repeats}});
    json["clocks"][kClockNames[static_cast<size_t>(timing.clock)]] = ticks;
  }
  const double whole = weight_of(result, shader.tree[0].total);
  json.update({{"share", whole > 0 ? weight_of(result, node.total) / whole : 0},
               {"below_resolution", result.below_resolution(node)},
               {"total_instructions", node.total.instructions},
               {"self_instructions", node.self.instructions},
               {"lane_use", or_null(node.total.lane_use())}});
  json.update(saving_fields(shader.saving_of(node)));
  return json;
}

void add_shader(Json& json, const ProfileResult& result, const ShaderProfile& shader) {
  const auto at = [&](Location location, uint64_t hits) {
    Json entry = {{"stage", name_of(shader.stage)}, {"shader", &shader - result.shaders.data()}};
    add_location(entry, shader.source, location);
    entry["hits"] = hits;
    return entry;
  };
  for (const ProfileNode& node : shader.functions)
    json["functions"].push_back(node_to_json(result, shader, node));
  for (const ProfileNode& node : shader.regions)
    json["regions"].push_back(node_to_json(result, shader, node));
  const size_t first = json["tree"].size();
  for (const ProfileNode& node : shader.tree) {
    json["tree"].push_back(node_to_json(result, shader, node));
    json["tree"].back()["parent"] = node.parent == kNone ? Json() : Json(first + node.parent);
  }
  Json not_run = Json::array();
  for (const LineCost& line : shader.lines) {
    if (line.hits > 0)
      json["lines"].emplace_back(at(line.location, line.hits)).update(line_fields(shader, line));
    if (line.hits == 0)
      add_location(not_run.emplace_back(Json::object()), shader.source, line.location);
  }
  for (const BranchCounts& branch : shader.branches) {
    Json entry = at(branch.location, branch.hits);
    entry["taken"] = branch.taken ? Json(*branch.taken) : Json();
    entry["divergent"] = branch.divergent ? Json(*branch.divergent) : Json();
    json["branches"].push_back(std::move(entry));
  }
  for (const Saving& saving : shader.savings)
    json["savings"].push_back(saving_to_json(result, shader, saving));
  Json statistics = Json::array();
  for (const auto& [name, description, value] : shader.statistics)
    statistics.push_back({{"name", name}, {"description", description}, {"value", value}});
  json["shaders"].push_back(
      {{"stage", name_of(shader.stage)},
       {"invocations", shader.invocations},
       {"lane_use", or_null(shader.tree.empty() ? std::nullopt : shader.tree[0].total.lane_use())},
       {"helper_share", or_null(shader.helper_share)},
       {"overdraw", or_null(shader.overdraw)},
       {"statistics", statistics},
       {"lines_not_run", not_run}});
  json["shaders"].back().update(source_to_json(shader.source));
}

/// The nodes from the root down to `index`.
std::vector<uint32_t> path_to(const ShaderProfile& shader, uint32_t index) {
  std::vector<uint32_t> path;
  for (; index != kNone; index = shader.tree[index].parent) path.insert(path.begin(), index);
  return path;
}

}  // namespace

Json profile_to_json(const ProfileResult& result) {
  Json json = provenance_to_json(result.info, "profile");
  json["invocations"] = result.invocations();
  json["gpu_ms"] = milliseconds(result.gpu_time);
  json["cpu_driver"] = result.is_on_cpu;
  for (const char* key :
       {"savings", "timings", "functions", "regions", "tree", "lines", "branches", "shaders"}) {
    json[key] = Json::array();
  }
  for (const Timing& timing : result.timings) json["timings"].push_back(timing_to_json(timing));
  for (const ShaderProfile& shader : result.shaders) add_shader(json, result, shader);
  return json;
}

void write_folded_stacks(std::ostream& out, const ProfileResult& result) {
  for (const ShaderProfile& shader : result.shaders) {
    for (uint32_t index = 0; index < shader.tree.size(); ++index) {
      std::string stack = result.shaders.size() > 1 ? std::string(name_of(shader.stage)) + ";" : "";
      for (const uint32_t node : path_to(shader, index)) {
        std::string name = printable(shader.tree[node].name);
        std::ranges::replace(name, ';', ':');
        stack += name + ';';
      }
      stack.back() = ' ';
      out << stack << std::llround(weight_of(result, shader.tree[index].self)) << '\n';
    }
  }
}

Json profile_to_speedscope(const ProfileResult& result) {
  Json frames = Json::array();
  Json profiles = Json::array();
  for (const ShaderProfile& shader : result.shaders) {
    std::map<std::pair<std::string, Location>, size_t> known;
    Json samples = Json::array();
    Json weights = Json::array();
    int64_t total = 0;
    for (uint32_t index = 0; index < shader.tree.size(); ++index) {
      const ProfileNode& node = shader.tree[index];
      if (known.try_emplace({node.name, node.location}, frames.size()).second) {
        frames.push_back({{"name", node.name}});
        add_location(frames.back(), shader.source, node.location);
      }
      samples.push_back(Json::array());
      for (const uint32_t above : path_to(shader, index)) {
        samples.back().push_back(known.at({shader.tree[above].name, shader.tree[above].location}));
      }
      weights.push_back(std::llround(weight_of(result, node.self)));
      total += weights.back().get<int64_t>();
    }
    const std::string name =
        std::string(name_of(shader.stage)) + (result.timings.empty() ? " instructions" : " ticks");
    profiles.push_back({{"type", "sampled"},
                        {"name", name},
                        {"unit", "none"},
                        {"startValue", 0},
                        {"endValue", total},
                        {"samples", samples},
                        {"weights", weights}});
  }
  return {
      {"$schema", "https://www.speedscope.app/file-format-schema.json"},
      {"exporter", "shaderprobe"},
      {"name", result.info.capture + ", event " + std::to_string(result.info.event.value_or(0))},
      {"shared", {{"frames", frames}}},
      {"profiles", profiles}};
}

}  // namespace shaderprobe
