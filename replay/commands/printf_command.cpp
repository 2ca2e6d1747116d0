#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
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

int execute(Context& context, const PrintfCommand& command) {
  const Common& common = context.common;
  const PrintfRequest& request = command.request;
  const PrintfResult result = run(context.target(request.event), request);
  (common.json ? write_messages_json : write_messages_text)(context.out, result);
  if (!result.failure.empty())
    throw ReplayError(result.failure + "; the messages are those from before that");
  context.warn(warnings_of(result.info));
  if (result.info.fidelity.recomputed && !common.json)
    context.print_diagnostic(fidelity_line(result.info.fidelity));
  return result.matched ? kSuccess : context.report_nothing(request.event, request.selection);
}

const Registered kPrintfCommand(
    120, {.name = "printf",
          .help = "Collect what shaders print, or print their variables",
          .serving = Serving::InServer,
          .result = R"({"...": "#replay", "dropped": "integer|null", "failure?": "string",
      "matched": "boolean",
      "origins": [{"...": "#location", "format": "string|null", "problems": ["string"]}],
      "mismatches": [{"...": "#location", "format": "string", "problem": "string"}],
      "messages": [{"...": "#invocation", "event": "integer", "text": "string", "file": "string",
        "line": "integer", "origin": "integer", "mismatch?": "boolean"}]})",
          .declare = declared<PrintfCommand>});

}  // namespace
}  // namespace shaderprobe::cli
