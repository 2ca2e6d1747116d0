#include <nlohmann/json.hpp>
#include "qt_extension/document/overlay.h"
#include "replay/report/watch_report.h"

namespace shaderprobe::ui {
namespace {

Overlay overlay_of_watch(Watch result) {
  const auto watch = std::make_shared<const Watch>(std::move(result));
  const WatchStatistics statistics = statistics_of(*watch);
  const ComponentStatistics& first = statistics.components.at(0);
  const bool is_scalar = watch->components.size() == 1;
  return {
      .info = watch->info,
      .stage = watch->stage,
      .width = watch->width,
      .height = watch->height,
      .label = "Variable",
      .title = title_of(*watch),
      .range = statistics.range,
      .is_scalar = is_scalar,
      .is_opaque = true,
      .histogram = {first.histogram.begin(),
                    is_scalar ? first.histogram.end() : first.histogram.begin()},
      .hottest = first.finite > 0 ? std::optional(first.max_cell) : std::nullopt,
      .color =
          [watch](size_t cell, Overlay::Range range) {
            const std::optional<Color> color = watch_color(*watch, cell, range);
            return color ? rgb(*color) : 0;
          },
      .text = [watch](size_t cell) { return watch->variable + " = " + value_text(*watch, cell); },
      .save = [watch](const std::filesystem::path& path,
                      Overlay::Range range) { save_watch(path, *watch, range); },
      .to_json = [watch] { return watch_to_json(*watch, true); }};
}

[[maybe_unused]] const auto kWatchReader = overlay_readers().emplace(
    "watch", [](const Json& json) { return overlay_of_watch(watch_from_json(json)); });

}  // namespace

OverlayRequest variable_overlay(const std::string& name, const std::optional<LineName>& line) {
  return {.label = "Variable", .run = [name, line](Target& target, uint32_t event, Stage stage) {
            return overlay_of_watch(run(target, WatchRequest{.event = event,
                                                             .selection = {.stages = {stage}},
                                                             .variable = name,
                                                             .line = line}));
          }};
}

}  // namespace shaderprobe::ui
