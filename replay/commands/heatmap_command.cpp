#include <nlohmann/json.hpp>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/common.h"
#include "replay/report/heatmap_report.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct HeatmapCommand {
  HeatmapRequest request;
  std::filesystem::path output;
  bool overlay = false;
  double opacity = 0.65;
  std::optional<std::array<double, 2>> range;
};

void declare(OptionKit& kit, HeatmapCommand& to) {
  HeatmapRequest& request = to.request;
  kit.add_capture_or_program();
  kit.path("-o,--output", "A .png, raw sums as .exr or .npy, or .json for the panel", to.output)
      ->required();
  kit.value("--event", "N|A-B", "One event or a range (the whole frame)",
            [&request](const std::string& given) {
              const std::vector<uint32_t> ends =
                  parse_numbers("--event", given, 1, 2, "N or A-B", "-");
              if (ends.front() > ends.back())
                throw InputError("--event " + given + " ends before it starts");
              request.first = ends.front();
              request.last = ends.back();
            });
  kit.choice<Metric>("--metric", kMetricNames, "What to show (time)", request.metric);
  kit.text("--function", "NAME", "Only this function, with what it calls", request.function);
  kit.text("--target", "N|NAME", "The render target (the last one drawn to)", request.target);
  kit.value("--tile", "N|WxH", "Add up this many pixels or threads in a cell (1)",
            [&request](const std::string& given) {
              const std::vector<uint32_t> size =
                  parse_numbers("--tile", given, 1, 2, "N or WxH", "x,");
              request.tile = {size.front(), size.back()};
              if (std::ranges::min(size) == 0 || std::ranges::max(size) > 65536)
                throw InputError("--tile takes sizes from 1 to 65536");
            });
  kit.flag("--by-workgroup", "One cell for each workgroup", request.by_workgroup);
  kit.choice<Clock>("--clock", kClockNames, "The clock to time with (subgroup)", request.clock);
  kit.number("--repeats", "Timing replays; each cell is their median (3)", request.repeats, 1);
  kit.flag("--overlay", "Lay the PNG over the frame", to.overlay);
  kit.app()
      .add_option("--opacity", to.opacity, "Of the overlay (0.65)")
      ->type_name("0..1")
      ->check(CLI::Range(0.0, 1.0));
  kit.value("--range", "LOW,HIGH", "Of the PNG's colours (1st to 99th percentile)",
            [&to](const std::string& given) { to.range = parse_range("--range", given); });
  kit.add_selection(request.selection);
}

int execute(Context& context, const HeatmapCommand& command) {
  const Common& common = context.common;
  check_heatmap_path(command.output);
  check_outputs(common, {command.output});
  check_has_capture(common, command.overlay, "--overlay");
  const HeatmapRequest& request = command.request;
  Heatmap map = run(context.target(EventRange{request.first, request.last}.single()), request);
  std::optional<Image> backdrop;
  if (command.overlay && map.target) {
    backdrop = context.session().target(map.targets[*map.target].events.back(), {},
                                        request.selection.layer.value_or(0));
  }
  if (command.overlay && !backdrop)
    map.info.warnings.emplace_back("there is no picture that can be shown beneath this heatmap");
  save_heatmap(command.output, map,
               {command.range, backdrop ? &*backdrop : nullptr, command.opacity});
  if (common.json) {
    Json json = heatmap_to_json(map);
    json["output"] = command.output;
    context.print(json);
  } else {
    context.out << "Wrote " << printable(command.output.string()) << ": ";
    write_heatmap_text(context.out, map);
  }
  context.warn(warnings_of(map.info));
  const bool ran = std::ranges::any_of(map.cells, [](uint64_t cell) { return cell != 0; });
  return ran ? kSuccess : context.report_nothing(map.events.back().id, request.selection);
}

const Registered kHeatmapCommand(
    90, {.name = "heatmap",
         .help = "Show the cost of each pixel, thread or vertex",
         .serving = Serving::InServer,
         .result = R"({"...": "#replay", "metric": "string", "stage": "string", "width": "integer",
      "height": "integer", "tile": ["integer"], "covered": "integer", "sum": "number",
      "min": "number", "median": "number", "max": "number", "hottest": ["integer"],
      "range": ["number"], "function?": "string", "timing?": "#timing", "target?": "integer",
      "targets": [{"name": "string", "width": "integer", "height": "integer",
        "events": ["integer"]}],
      "events": [{"id": "integer", "invocations?": "integer", "sum?": "integer"}],
      "output": "string"})",
         .declare = declared<HeatmapCommand>});

}  // namespace
}  // namespace shaderprobe::cli
