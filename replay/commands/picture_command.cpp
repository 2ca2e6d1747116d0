#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/change_report.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct PictureCommand {
  uint32_t event = 0;
  std::optional<uint32_t> target;
  std::filesystem::path output;
};

void declare(OptionKit& kit, PictureCommand& to) {
  kit.add_capture_argument();
  kit.number("--event", "A draw", to.event)->required();
  kit.path("-o,--output", "A .png, or raw values as .exr or .npy", to.output)->required();
  kit.value("--target", "N|depth", "The location of a colour target (the first)",
            [&to](const std::string& given) {
              to.target =
                  given == "depth" ? Session::kDepthTarget : parse_number("--target", given);
            });
  kit.add_replacements();
}

int execute(Context& context, const PictureCommand& command) {
  const Common& common = context.common;
  check_grid_path(command.output);
  check_outputs(common, {command.output});
  Session& session = context.session();
  const std::optional<Change> change = context.try_edits(command.event, command.target);
  const std::optional<Image> image = session.target(command.event, command.target);
  if (!image)
    throw InputError("event " + std::to_string(command.event) +
                     " has no such target, or its format cannot be read");
  save_picture(command.output, *image);
  Json json = provenance_to_json(session.provenance(command.event), "picture");
  json.update({{"target", image->name},
               {"target_format", image->format},
               {"width", image->width},
               {"height", image->height},
               {"output", command.output}});
  if (change) json["change"] = change_to_json(*change);
  if (common.json) {
    context.print(json);
  } else {
    context.out << printable(fmt::format("Wrote {}: {}, {}x{} {}", command.output.string(),
                                         image->name, image->width, image->height, image->format))
                << '\n';
    if (change) context.out << change_line(*change) << '\n';
  }
  return kSuccess;
}

const Registered kPictureCommand(
    100, {.name = "picture",
          .help = "Save a target as it is after a draw",
          .serving = Serving::InServer,
          .result = R"({"...": "#replay", "target": "string", "target_format": "string",
      "width": "integer", "height": "integer", "output": "string", "change?": "#change"})",
          .declare = declared<PictureCommand>});

}  // namespace
}  // namespace shaderprobe::cli
