#include "replay/cli/option_kit.h"
#include "replay/report/common.h"
#include "replay/report/printf_report.h"

namespace shaderprobe::cli {
namespace {

struct PrintfCommand {
  PrintfRequest request;
};

void declare(OptionKit& kit, PrintfCommand& to) {
  PrintfRequest& request = to.request;
  kit.add_capture_or_program();
  kit.number("--event", "A draw or dispatch (the whole frame)", request.event);
  kit.add_log_point(request.point);
  kit.number("--limit", "The most messages to keep (1000000)", request.limit, 1);
  kit.add_max_bytes(request.max_bytes);
  kit.add_no_recompute(request.may_recompute);
  kit.add_selection(request.selection);
}

int run(Context& context, const PrintfCommand& command) {
  const Common& common = context.common;
  const PrintfRequest& request = command.request;
  const PrintfResult result =
      common.live ? collect_messages(live_program(common), request)
                  : collect_messages(context.edited_session(request.event), request);
  (common.json ? write_messages_json : write_messages_text)(context.out, result);
  if (!result.failure.empty())
    throw ReplayError(result.failure + "; the messages are those from before that");
  context.warn(warnings_of(result.about));
  if (result.about.fidelity.recomputed && !common.json)
    context.tell(fidelity_line(result.about.fidelity));
  if (result.matched) return kSuccess;
  context.tell(request.event ? explain_no_match(*request.event, request.selection)
                             : "no invocation that prints matches the selection");
  return kFinding;
}

}  // namespace

extern const CommandType kPrintfCommand{
    .name = "printf",
    .help = "Collect what shaders print, or print their variables",
    .serving = Serving::InServer,
    .result = R"({"...": "#replay", "dropped": "integer|null", "failure?": "string",
      "mismatches": [{"...": "#location", "format": "string", "problem": "string"}],
      "messages": [{"...": "#invocation", "event": "integer", "text": "string", "file": "string",
        "line": "integer", "mismatch?": "boolean"}]})",
    .declare = declared<PrintfCommand>};

}  // namespace shaderprobe::cli
