#include "replay/analysis/heatmap_targets.h"

#include <fmt/format.h>

namespace shaderprobe {

std::vector<HeatmapTarget> group_by_target(const std::vector<const ShaderEvent*>& draws) {
  std::vector<HeatmapTarget> targets;
  std::vector<layer::Surface> surfaces;
  for (const ShaderEvent* draw : draws) {
    const layer::Surface& surface = draw->command.target;
    const auto is_same = [&](const layer::Surface& known) { return known.same_surface(surface); };
    const auto index =
        static_cast<size_t>(std::ranges::find_if(surfaces, is_same) - surfaces.begin());
    if (index == surfaces.size()) {
      surfaces.push_back(surface);
      targets.push_back({"", surface.width, surface.height});
    }
    if (targets[index].name.empty()) targets[index].name = draw->event.target;
    targets[index].events.push_back(draw->event.id);
  }
  for (HeatmapTarget& target : targets) {
    if (target.name.empty()) target.name = fmt::format("target of event {}", target.events[0]);
  }
  return targets;
}

uint32_t choose_target(const std::vector<HeatmapTarget>& targets, const std::string& wanted) {
  std::optional<uint32_t> chosen;
  std::string all;
  for (uint32_t index = 0; index < targets.size(); ++index) {
    const HeatmapTarget& target = targets[index];
    all += fmt::format("{}{}: {}", index == 0 ? "" : "; ", index, target.name);
    if (wanted == std::to_string(index)) return index;
    const bool is_later = !chosen || target.events.back() > targets[*chosen].events.back();
    if ((wanted.empty() || wanted == target.name) && is_later) chosen = index;
  }
  if (!chosen)
    throw InputError(fmt::format("there is no target {}; the targets are {}", wanted, all));
  return *chosen;
}

}  // namespace shaderprobe
