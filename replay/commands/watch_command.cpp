#include <nlohmann/json.hpp>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/report/watch_report.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct WatchCommand {
  WatchRequest request;
  std::filesystem::path output;
  std::optional<std::array<double, 2>> range;
};

void declare(OptionKit& kit, WatchCommand& to) {
  WatchRequest& request = to.request;
  kit.add_capture_or_program();
  kit.number("--event", "A draw or dispatch", request.event)->required();
  kit.text("--var", "NAME", "As in color, color.a or shade::color", request.variable)->required();
  kit.value("--line", "[FILE:]LINE", "Its value after this line last ran (its last value)",
            [&request](const std::string& given) { request.line = parse_line("--line", given); });
  kit.path("-o,--output", "A .png, raw values as .exr or .npy, or .json for the panel", to.output)
      ->required();
  kit.value("--range", "LOW,HIGH", "Of the PNG's colours (minimum to maximum)",
            [&to](const std::string& given) { to.range = parse_range("--range", given); });
  kit.add_no_recompute(request.may_recompute);
  kit.add_selection(request.selection);
}

int execute(Context& context, const WatchCommand& command) {
  const Common& common = context.common;
  if (command.output.extension() != ".json") check_grid_path(command.output);
  check_outputs(common, {command.output});
  const Watch result = run(context.target(command.request.event), command.request);
  save_watch(command.output, result, command.range);
  if (common.json) {
    Json json = watch_to_json(result);
    json["output"] = command.output;
    context.print(json);
  } else {
    write_watch_text(context.out << "Wrote " << printable(command.output.string()) << ": ", result);
  }
  context.warn(warnings_of(result.info));
  return result.matched ? kSuccess
                        : context.report_nothing(command.request.event, command.request.selection);
}

const Registered kWatchCommand(
    110, {.name = "watch",
          .help = "Show a variable's value in each pixel, thread or vertex",
          .serving = Serving::InServer,
          .result = R"({"...": "#replay", "stage": "string", "variable": "string", "type": "string",
      "width": "integer", "height": "integer", "covered": "integer", "matched": "boolean",
 "min": "number|null",
      "max": "number|null", "file?": "string", "line?": "integer",
      "components": [{"name": "string", "finite": "integer", "nan": "integer", "inf": "integer",
        "min?": "number", "max?": "number", "mean?": "number", "min_at?": ["integer"],
        "max_at?": ["integer"], "histogram?": ["integer"]}],
      "output": "string"})",
          .declare = declared<WatchCommand>});

}  // namespace
}  // namespace shaderprobe::cli
