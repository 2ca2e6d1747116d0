#include "replay/report/heatmap_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <ostream>

#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/text/text.h"

namespace shaderprobe {

HeatmapStatistics statistics_of(const Heatmap& map) {
  std::vector<uint64_t> values = map.cells;
  std::erase(values, 0);
  if (values.empty()) return {.high = 1};
  const auto rank = [&](size_t index) {
    std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(index), values.end());
    return values[index];
  };
  const size_t last = values.size() - 1;
  const auto hottest = static_cast<size_t>(std::ranges::max_element(map.cells) - map.cells.begin());
  HeatmapStatistics found{
      values.size(),
      std::reduce(values.begin(), values.end()),
      std::ranges::min(values),
      rank(last / 2),
      map.cells[hottest],
      {static_cast<uint32_t>(hottest % map.width), static_cast<uint32_t>(hottest / map.width)},
      rank(last / 100),
      rank(last - last / 100)};
  if (found.low == found.high) {
    found.low = found.min == found.max ? 0 : found.min;
    found.high = found.max;
  }
  return found;
}

std::string unit_of(const Heatmap& map) {
  static constexpr std::array kUnits = {"ticks", "instructions", "invocations", "% of lanes active",
                                        "% of lanes helpers"};
  const bool of_calls = map.metric == Metric::Invocations && !map.function.empty();
  const std::string what = of_calls ? "calls" : kUnits.at(static_cast<size_t>(map.metric));
  const char* cell = map.stage == Stage::Fragment ? "pixel"
                     : map.stage == Stage::Vertex ? "vertex"
                     : traces_rays(map.stage)     ? "launch id"
                     : has_threads(map.stage)     ? "thread"
                                                  : "primitive";
  if (map.tile == std::array{1U, 1U}) return what + " per " + cell;
  return fmt::format("{} per {}x{} {} tile", what, map.tile[0], map.tile[1], cell);
}

void check_heatmap_path(const std::filesystem::path& path) {
  if (path.extension() != ".json") check_grid_path(path);
}

void save_heatmap(const std::filesystem::path& path, const Heatmap& map,
                  const HeatmapStyle& style) {
  if (path.extension() == ".json") {
    Json json = heatmap_to_json(map);
    json["cells"] = map.cells;
    return os::write_atomically(path, [&](std::ostream& out) { out << dump(json) << '\n'; });
  }
  save_grid(
      path, [&] { return draw_heatmap(map, style); },
      [&] {
        return Grid{map.width, map.height, {map.cells.begin(), map.cells.end()}};
      });
}

void write_heatmap_text(std::ostream& out, const Heatmap& map) {
  const HeatmapStatistics found = statistics_of(map);
  out << fmt::format("{}x{} cells of {}{}; {} {}\n", map.width, map.height, unit_of(map),
                     map.function.empty() ? "" : " in " + printable(map.function),
                     grouped(found.covered), map.metric == Metric::Helpers ? "have any" : "ran");
  if (found.covered > 0) {
    out << fmt::format("min {}, median {}, max {} at {},{}{}\n", grouped(found.min),
                       grouped(found.median), grouped(found.max), found.hottest[0],
                       found.hottest[1], is_share(map.metric) ? "" : "; sum " + grouped(found.sum));
  }
  if (map.targets.size() > 1) {
    Table table({"<", "--target", "<name", "size", "draws"});
    for (uint32_t index = 0; index < map.targets.size(); ++index) {
      const HeatmapTarget& target = map.targets[index];
      table.add({index == map.target ? "shown" : "", std::to_string(index), target.name,
                 fmt::format("{}x{}", target.width, target.height), grouped(target.events.size())});
    }
    table.write(out);
  }
  if (map.timing) out << "Ticks are of the " << timing_line(*map.timing) << ".\n";
  out << fidelity_line(map.info.fidelity) << '\n';
}

Json heatmap_to_json(const Heatmap& map) {
  const HeatmapStatistics found = statistics_of(map);
  Json json = provenance_to_json(map.info, "heatmap");
  json.update({{"metric", kMetricNames[static_cast<size_t>(map.metric)]},
               {"stage", name_of(map.stage)},
               {"width", map.width},
               {"height", map.height},
               {"tile", map.tile},
               {"covered", found.covered},
               {"sum", found.sum},
               {"min", found.min},
               {"median", found.median},
               {"max", found.max},
               {"hottest", found.hottest},
               {"range", {found.low, found.high}}});
  if (!map.function.empty()) json["function"] = map.function;
  if (map.timing) json["timing"] = timing_to_json(*map.timing);
  if (map.target) json["target"] = *map.target;
  json["targets"] = json["events"] = Json::array();
  for (const HeatmapTarget& target : map.targets) {
    json["targets"].push_back({{"name", target.name},
                               {"width", target.width},
                               {"height", target.height},
                               {"events", target.events}});
  }
  for (const HeatmapEvent& event : map.events) {
    json["events"].push_back({{"id", event.id}});
    if (event.invocations)
      json["events"].back().update({{"invocations", *event.invocations}, {"sum", *event.total}});
  }
  return json;
}

}  // namespace shaderprobe
