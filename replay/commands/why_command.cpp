#include <utility>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/common.h"
#include "replay/report/visibility_report.h"
#include "replay/report/why_report.h"

namespace shaderprobe::cli {
namespace {

struct WhyCommand {
  WhyRequest request;
  bool all = false;
};

void declare(OptionKit& kit, WhyCommand& to) {
  kit.add_capture_argument();
  kit.add_image_choice(to.request.image,
                       "The pixel as it is after this event. Alone: why this draw shows nothing",
                       true);
  kit.text("--var", "NAME", "Start from this variable's last value in one invocation",
           to.request.variable)
      ->needs("--event");
  kit.flag("--all", "List all of the cause's sources and statements", to.all);
  kit.add_selection(to.request.selection);
}

int explain_draw(Context& context, Session& session, uint32_t event) {
  const Visibility visibility = run(session, VisibilityRequest{event});
  if (context.common.json) {
    context.print(visibility_to_json(visibility));
  } else {
    write_visibility_text(context.out, visibility);
  }
  context.warn(warnings_of(visibility.info));
  return kSuccess;
}

int execute(Context& context, const WhyCommand& command) {
  WhyRequest request = command.request;
  Selection& selection = request.selection;
  const bool is_of_a_draw = request.image.event && !selection.narrows() &&
                            request.variable.empty() && request.image.resource.empty();
  if (request.variable.empty() && !is_of_a_draw) {
    request.image.layer = std::exchange(selection.layer, {});
    request.image.sample = std::exchange(selection.sample, {}).value_or(0);
    if (!selection.is_one_pixel() || selection.thread || selection.workgroup || selection.vertex)
      throw InputError(
          "`why` needs --pixel, or --event alone, or --event and --var with one invocation");
  }
  if (!request.variable.empty() && !selection.narrows())
    throw InputError("--var needs --pixel, --thread or --vertex");
  Session& session = context.edited_session(request.image.event);
  if (is_of_a_draw) return explain_draw(context, session, *request.image.event);
  const Why why = run(session, request);
  const std::string capture = capture_words(context.common);
  if (context.common.json) {
    context.print(why_to_json(why, session.resources(), capture));
  } else {
    write_why_text(context.out, why, session.resources(), {capture, command.all});
  }
  context.warn(warnings_of(why.info));
  return kSuccess;
}

const Registered kWhyCommand(
    55, {.name = "why",
         .help = "Follow a pixel's colour back to its cause, or say why a draw shows nothing",
         .serving = Serving::InServer,
         .result = R"({"...": ["#replay", "#place"], "value?": "array",
           "chain?": [{"...": "#place", "event": "integer", "kind": "string", "value": "array",
             "shader?": "string", "select?": "string",
             "blended": [{"event": "integer", "share": "number"}],
             "nan?": {"...": "#location", "operation": "string", "operands": "array"},
             "statements": [{"...": "#location", "source": "string", "weight": "number"}],
             "sources": [{"...": ["#location", "#place"], "kind": "string", "name": "string",
               "value": "any", "weight": "number", "written_by": "integer|null",
               "followed": "boolean", "offset?": "integer", "command?": "string",
               "vertices?": [{"vertex": "integer", "instance": "integer"}]}]}],
           "visibility?": {"primitives": "integer|null", "outside": "integer|null",
             "degenerate": "integer|null", "culled": "integer|null", "fragments": "integer|null",
             "failed_depth": "integer|null", "failed_stencil": "integer|null",
             "discarded": "integer|null", "written": "integer|null",
             "changed_pixels": "integer|null", "masked": "boolean", "hidden_by": ["integer"],
             "bounds": "array|null"}})",
         .declare = declared<WhyCommand>});

}  // namespace
}  // namespace shaderprobe::cli
