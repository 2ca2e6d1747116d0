#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/common.h"
#include "replay/report/history_report.h"

namespace shaderprobe::cli {
namespace {

struct HistoryCommand {
  HistoryRequest request;
};

void declare(OptionKit& kit, HistoryCommand& to) {
  kit.add_capture_argument();
  kit.value("--pixel", "X,Y", "From the top left of the image",
            [&to](const std::string& given) {
              const std::vector<uint32_t> pixel = parse_numbers("--pixel", given, 2, 2, "X,Y");
              to.request.x = pixel[0];
              to.request.y = pixel[1];
            })
      ->required();
  kit.add_image_choice(to.request.image, "The last event to list (the frame's last)");
  kit.add_source_directories();
  kit.add_replacements();
}

int execute(Context& context, const HistoryCommand& command) {
  Session& session = context.edited_session(command.request.image.event);
  const History history = run(session, command.request);
  if (context.common.json) {
    context.print(history_to_json(history, session.resources()));
  } else {
    write_history_text(context.out, history, session.resources());
  }
  context.warn(warnings_of(history.info));
  return kSuccess;
}

const Registered kHistoryCommand(
    58,
    {.name = "history",
     .help = "List every write to one pixel of an image, and the draws that were rejected there",
     .serving = Serving::InServer,
     .result = R"({"...": ["#replay", "#place"], "writes": [{"event": "integer", "kind": "string",
           "before": "array", "after": "array", "rejected": "string|null", "output?": "array",
           "blend?": "object", "source?": "#place",
           "fragments?": [{"output": "array", "depth": "any", "rejected": "string|null"}],
           "depth_test?": {"compare": "string", "against": "any", "written_by": "integer|null"}}]})",
     .declare = declared<HistoryCommand>});

}  // namespace
}  // namespace shaderprobe::cli
