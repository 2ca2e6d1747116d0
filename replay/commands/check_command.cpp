#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/sarif.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct CheckCommand {
  CheckRequest request;
  std::filesystem::path output, sarif;
  std::set<Fault> skipped;
};

void add_kinds(OptionKit& kit, const std::string& option, const std::string& help,
               std::set<Fault>& kinds) {
  kit.value(option, "KIND,...", help,
            [option, &kinds](const std::string& given) {
              for (const std::string& name : parse_names(option, given)) {
                const auto kind = enum_named<Fault>(kFaultNames, name);
                if (!kind)
                  throw InputError(fmt::format("{} takes {}, not '{}'", option,
                                               fmt::join(kFaultNames, ", "), name));
                kinds.insert(*kind);
              }
            })
      ->trigger_on_parse();
}

void declare(OptionKit& kit, CheckCommand& to) {
  CheckRequest& request = to.request;
  kit.add_capture_or_program();
  kit.number("--event", "A draw or dispatch (the whole frame)", request.event);
  kit.number("--loop-limit", "Break a loop after this many passes (50000)", request.loop_limit, 1);
  kit.path("-o,--output", "Also write a mask of the findings: a .png, .exr or .npy", to.output)
      ->needs("--event");
  kit.path("--sarif", "Also write the findings as SARIF, for code review", to.sarif);
  add_kinds(kit, "--only", "Look only for these kinds, such as nan,race", request.kinds);
  add_kinds(kit, "--skip", "Do not look for these kinds", to.skipped);
  kit.flag("--all", "Also list the findings that reach no output, store or branch",
           request.lists_masked);
  kit.then([&to] {
    std::set<Fault>& kinds = to.request.kinds;
    to.request.checks_bound_ranges = kinds.contains(Fault::OutOfBounds);
    for (size_t kind = kinds.empty() ? 0 : kFaultNames.size(); kind < kFaultNames.size(); ++kind)
      kinds.insert(static_cast<Fault>(kind));
    std::erase_if(kinds, [&](Fault kind) { return to.skipped.contains(kind); });
    if (kinds.empty()) throw InputError("--skip leaves no kind to look for");
  });
  kit.add_no_recompute(request.may_recompute);
  kit.add_selection(request.selection);
}

std::string trace_command(const Common& common) {
  if (const auto& live = common.live) {
    return "shaderprobe trace --frame " + std::to_string(live->frame) +
           (live->count_submissions ? " --submissions" : "");
  }
  return "shaderprobe trace " + capture_words(common);
}

std::string program_words(const Common& common) {
  if (!common.live) return {};
  std::string words = " --";
  for (const std::string& argument : common.live->arguments) words += " " + shell_word(argument);
  return words;
}

void save_mask(Session& session, const CheckCommand& command, const CheckResult& result) {
  const Heatmap mask = run(session, MaskRequest{.check = command.request,
                                                .recomputed = result.info.fidelity.recomputed});
  const std::optional<Image> backdrop =
      mask.target ? session.target(*command.request.event) : std::nullopt;
  save_heatmap(
      command.output, mask,
      {.backdrop = backdrop ? &*backdrop : nullptr,
       .opacity = 0.9,
       .title = "invocations with a finding, event " + std::to_string(*command.request.event)});
}

int execute(Context& context, const CheckCommand& command) {
  const Common& common = context.common;
  if (!command.output.empty()) check_grid_path(command.output);
  check_outputs(common, {command.output, command.sarif});
  check_has_capture(common, !command.output.empty(), "a mask");
  const CheckRequest& request = command.request;
  const CheckResult result = run(context.target(request.event, request.loop_limit), request);
  if (!command.output.empty()) save_mask(context.session(), command, result);
  if (!command.sarif.empty())
    os::write_atomically(command.sarif, [&](std::ostream& out) {
      out << dump(check_to_sarif(result, trace_command(common)), 1) << '\n';
    });
  if (common.json) {
    context.print(check_to_json(result));
  } else {
    write_check_text(context.out, result, trace_command(common), program_words(common));
  }
  context.warn(warnings_of(result.info));
  // A kind that is all that was asked for must not pass unseen.
  if (!result.info.is_complete() || (request.kinds == std::set{Fault::Race} &&
                                     result.findings.empty() && result.not_run.contains("race")))
    return kIncomplete;
  if (!result.matched) return context.report_nothing(request.event, request.selection);
  return std::ranges::all_of(result.findings, &Finding::is_masked) ? kSuccess : kFinding;
}

const Registered kCheckCommand(
    130, {.name = "check",
          .help = "Find NaNs, unwritten values, races, bad indices and other undefined behaviour",
          .serving = Serving::InServer,
          .result = R"({"...": "#replay", "events_checked": "integer", "matched": "boolean",
      "findings": [{"event": "integer", "kind": "string", "file": "string", "line": "integer",
        "count": "integer", "stage": "string", "function": "string", "operation": "string",
        "read": "boolean", "written": "boolean", "text": "string", "source": "string",
        "operands": [{"name": "string", "type": "string", "value": "any", "text": "string"}],
        "invocation": "#invocation", "select": "string",
      "site": "integer",
                      "shader": "string", "masked": "boolean", "rule?": "string",
                      "detail?": "string", "echo_of?": "integer", "other?": "#location"}],
        "causes": [{"...": "#location", "kind": "string", "shader": "string", "text": "string",
                    "findings": ["integer"], "echoes": ["integer"]}],
        "masked": "integer", "not_run": "object"})",
          .declare = declared<CheckCommand>});

}  // namespace
}  // namespace shaderprobe::cli
