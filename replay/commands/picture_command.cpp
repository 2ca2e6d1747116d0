#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/change_report.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

enum class NumberType : uint8_t { Float, Int, Uint };
constexpr std::array<std::string_view, 3> kNumberTypeNames = {"float", "int", "uint"};

struct PictureCommand {
  ImageChoice image;
  std::optional<uint32_t> target;
  double exposure = 0;
  NumberType type = NumberType::Float;
  uint32_t columns = 1;
  std::filesystem::path output;
};

void declare(OptionKit& kit, PictureCommand& to) {
  kit.add_capture_argument();
  kit.add_image_choice(to.image, "Any event (the frame's last)");
  kit.path("-o,--output", "A .png, or raw values as .exr or .npy", to.output)->required();
  kit.value("--target", "N|depth", "The location of a draw's colour target (the first)",
            [&to](const std::string& given) {
              to.target =
                  given == "depth" ? Session::kDepthTarget : parse_number("--target", given);
            })
      ->needs("--event")
      ->excludes("--resource");
  kit.app()
      .add_option("--exposure", to.exposure, "Brighten a PNG by so many stops, or darken it")
      ->type_name("STOPS")
      ->check(CLI::Range(-64.0, 64.0));
  kit.choice<NumberType>("--type", kNumberTypeNames, "Of a buffer's 32-bit words (float)", to.type);
  kit.number("--columns", "The words in a row of a buffer's NPY (1)", to.columns, 1);
  kit.add_replacements();
}

/// What was written.
struct Saved {
  std::string name, format;
  uint32_t width, height;
};

Saved save_buffer(Session& session, const PictureCommand& command, const Resource& buffer) {
  if (lower_case(command.output.extension()) != ".npy")
    throw InputError(buffer.name + " is a buffer, which can only be saved as .npy");
  const std::vector<std::byte> bytes =
      session.bytes_of(last_event(session, command.image), buffer.id);
  const size_t count = bytes.size() / 4;
  Grid grid{command.columns,
            static_cast<uint32_t>((count + command.columns - 1) / command.columns)};
  if (command.columns > std::max<size_t>(count, 1))
    throw InputError(fmt::format("{} has only {} words", buffer.name, count));
  grid.values.assign(size_t{grid.width} * grid.height, NAN);
  for (size_t i = 0; i < count; ++i) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[4 * i], sizeof word);
    grid.values[i] = command.type == NumberType::Float ? std::bit_cast<float>(word)
                     : command.type == NumberType::Int
                         ? static_cast<double>(static_cast<int32_t>(word))
                         : static_cast<double>(word);
  }
  save_grid(command.output, {}, [&] { return grid; });
  return {buffer.name, std::string(kNumberTypeNames[static_cast<size_t>(command.type)]), grid.width,
          grid.height};
}

bool is_target_of_a_draw(Session& session, const PictureCommand& command) {
  const ImageChoice& choice = command.image;
  const Event* event = event_with_id(session.events(), last_event(session, choice));
  return command.target || (choice.event && event->is_draw() && choice.resource.empty() &&
                            !choice.mip && choice.sample == 0 && !choice.layer);
}

Saved save(Session& session, const PictureCommand& command) {
  const uint32_t event = last_event(session, command.image);
  std::optional<Image> image;
  if (is_target_of_a_draw(session, command)) {
    image = session.target(event, command.target, command.image.layer.value_or(0));
    if (!image)
      throw InputError(
          fmt::format("event {} has no such target, or its format cannot be read", event));
  } else {
    const Subimage chosen = choose_image(session, command.image);
    const Resource& resource = session.resources().at(chosen.resource);
    if (!resource.is_image()) return save_buffer(session, command, resource);
    if (image = session.image(event, chosen); !image)
      throw InputError(fmt::format("{} has the format {}, which cannot be read", resource.name,
                                   resource.format));
  }
  save_picture(command.output, *image, command.exposure);
  return {image->name, image->format, image->width, image->height};
}

int execute(Context& context, const PictureCommand& command) {
  const Common& common = context.common;
  check_grid_path(command.output);
  check_outputs(common, {command.output});
  const std::optional<uint32_t> event = command.image.event;
  const bool runs_shaders = event && event_with_id(context.session().events(),
                                                   last_event(context.session(), command.image))
                                         ->runs_shaders();
  const std::optional<Change> change =
      context.try_edits(runs_shaders ? event : std::nullopt, command.target);
  const Saved saved = save(context.session(), command);
  Json json = provenance_to_json(context.session().provenance(event), "picture");
  json.update({{"target", saved.name},
               {"target_format", saved.format},
               {"width", saved.width},
               {"height", saved.height},
               {"output", command.output}});
  if (change) json["change"] = change_to_json(*change);
  if (common.json) {
    context.print(json);
  } else {
    context.out << printable(fmt::format("Wrote {}: {}, {}x{} {}", command.output.string(),
                                         saved.name, saved.width, saved.height, saved.format))
                << '\n';
    if (change) context.out << change_line(*change) << '\n';
  }
  return kSuccess;
}

const Registered kPictureCommand(
    100, {.name = "picture",
          .help = "Save an image or a buffer as it is after an event, or the final image",
          .serving = Serving::InServer,
          .result = R"({"...": "#replay", "target": "string", "target_format": "string",
      "width": "integer", "height": "integer", "output": "string", "change?": "#change"})",
          .declare = declared<PictureCommand>});

}  // namespace
}  // namespace shaderprobe::cli
