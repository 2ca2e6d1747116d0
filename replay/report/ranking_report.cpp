#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/text/text.h"

namespace shaderprobe {
namespace {

uint64_t invocations_of(const EventCost& cost) {
  uint64_t total = 0;
  for (const StageCost& stage : cost.stages) total += stage.invocations;
  return total;
}

void write_rest(std::ostream& out, size_t all, size_t shown) {
  if (all > shown) out << "... and " << all - shown << " more; --top shows them\n";
}

}  // namespace

Json ranking_to_json(const Ranking& ranking) {
  Json json = provenance_to_json(ranking.info, "profile");
  json["events"] = json["shaders"] = Json::array();
  for (const EventCost& cost : ranking.events) {
    Json stages = Json::array();
    for (const StageCost& stage : cost.stages) {
      stages.push_back({{"stage", name_of(stage.stage)},
                        {"shader", stage.shader},
                        {"invocations", stage.invocations},
                        {"instructions", stage.instructions}});
    }
    json["events"]
        .emplace_back(event_to_json(cost.event))
        .update({{"invocations", invocations_of(cost)},
                 {"instructions", cost.instructions},
                 {"gpu_ms", milliseconds(cost.time)},
                 {"stages", stages}});
  }
  for (const ShaderCost& cost : ranking.shaders) {
    json["shaders"].push_back({{"stage", name_of(cost.stage)},
                               {"name", cost.name},
                               {"entry", cost.entry},
                               {"events", cost.events},
                               {"invocations", cost.invocations},
                               {"instructions", cost.instructions},
                               {"gpu_ms", milliseconds(cost.time)}});
  }
  return json;
}

void write_ranking_text(std::ostream& out, const Ranking& ranking, size_t max_rows) {
  double total = 0;
  for (const EventCost& cost : ranking.events) total += static_cast<double>(cost.instructions);
  const auto share = [&](uint64_t instructions) {
    return percent(static_cast<double>(instructions), total);
  };
  const auto time = [](std::optional<double> value) { return value ? duration(*value) : "-"; };

  Table events(
      {"event", "instructions", "share", "GPU time", "invocations", "<name", "<last shader"});
  for (size_t i = 0; i < std::min(max_rows, ranking.events.size()); ++i) {
    const EventCost& cost = ranking.events[i];
    events.add({std::to_string(cost.event.id), grouped(cost.instructions), share(cost.instructions),
                time(cost.time), grouped(invocations_of(cost)), cost.event.name,
                ranking.shaders[cost.stages.back().shader].name});
  }
  events.write(out);
  write_rest(out, ranking.events.size(), max_rows);

  Table shaders(
      {"<shader", "<stage", "instructions", "share", "GPU time", "invocations", "events", "first"});
  for (size_t i = 0; i < std::min(max_rows, ranking.shaders.size()); ++i) {
    const ShaderCost& cost = ranking.shaders[i];
    shaders.add({cost.name, std::string(name_of(cost.stage)), grouped(cost.instructions),
                 share(cost.instructions), time(cost.time), grouped(cost.invocations),
                 grouped(cost.events.size()), std::to_string(cost.events[0])});
  }
  shaders.write(out << '\n');
  write_rest(out, ranking.shaders.size(), max_rows);
  out << (ranking.info.frame
              ? "\nA live run does not time events.\n"
              : "\nA shader's GPU time is its share, by instructions, of its events' time.\n")
      << fidelity_line(ranking.info.fidelity) << '\n';
}

}  // namespace shaderprobe
