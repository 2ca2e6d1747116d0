#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/history/annotations.h"
#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct TraceCommand {
  std::optional<uint32_t> event;
  TraceRequest request;
  /// Each of --pixel, --thread, --vertex and --primitive may be given twice with --diff.
  std::optional<Selection> second;
  bool diff = false;
  /// A saved trace to compare with.
  std::filesystem::path other;
  std::filesystem::path output;
  StepFilter filter;
};

void declare(OptionKit& kit, TraceCommand& to) {
  TraceRequest& request = to.request;
  kit.add_capture_or_program("A RenderDoc capture, or a saved trace");
  kit.path("other", "With --diff, a saved trace to compare with", to.other);
  kit.number("--event", "A draw or dispatch", to.event);
  kit.add_selectors();
  kit.then([&to, &kit] {
    to.request.selection = to.diff ? kit.selectors.parse(0) : kit.single_selection();
    if (kit.selectors.has_second()) to.second = kit.selectors.parse(1);
  });
  kit.choice<Detail>("--detail", kDetailNames, "How much to record (everything)", request.detail,
                     1);
  kit.number("--limit", "The most invocations of a stage (1024)", request.limit, 1);
  kit.add_max_bytes(request.max_bytes);
  kit.add_no_recompute(request.may_recompute);
  kit.flag("--diff", "Show where two invocations part: a selector given twice, or two saved traces",
           to.diff);
  kit.path("-o,--output", "Save the trace as JSON, in place of printing it", to.output)
      ->excludes("--diff");
  const std::vector<CLI::Option*> narrowing = {
      kit.value("--var", "A,B", "Show only the statements that write or read these; may repeat",
                [&to](const std::string& given) {
                  for (std::string& name : parse_names("--var", given))
                    to.filter.variables.push_back(std::move(name));
                })
          ->trigger_on_parse(),
      kit.text("--function", "NAME", "Show only this function, with what it calls",
               to.filter.function),
      kit.value("--lines", "[FILE:]A-B", "Show only these lines", [&to](const std::string& given) {
        to.filter.lines = parse_lines("--lines", given);
      })};
  for (CLI::Option* option : narrowing) option->excludes("--diff")->excludes("--output");
}

/// One result, or two if there are two selections or two files.
std::vector<TraceResult> gather(Context& context, const TraceCommand& command) {
  const Common& common = context.common;
  if (!command.other.empty() && (!command.diff || command.second)) {
    throw InputError("a second file needs --diff, and takes the place of a second selector");
  }
  std::vector<TraceResult> results;
  if (!common.live && is_saved_result(common.capture)) {
    if (command.event || command.request.selection.narrows() || common.has_edits()) {
      throw InputError(
          common.capture.string() +
          " is a saved trace, which takes no --event, no selection, no --replace and no --set");
    }
    results.push_back(load_trace(common.capture));
  } else {
    if (!command.event) throw InputError("--event is required; `shaderprobe events` lists them");
    if (!command.request.selection.narrows()) {
      throw InputError(
          "say what to trace: --pixel, --rect, --thread, --workgroup, --vertex, --primitive, "
          "--when or --marked");
    }
    TraceRequest request = command.request;
    request.event = *command.event;
    check_has_capture(common, command.second.has_value(), "a second selector");
    Target& target = context.target(command.event);
    results.push_back(run(target, request));
    if (!common.live && !command.diff) annotate(context.session(), request, results[0].trace);
    if (command.second) {
      request.selection = *command.second;
      results.push_back(run(target, request));
    }
  }
  if (!command.other.empty()) results.push_back(load_trace(command.other));
  return results;
}

int print_diff(Context& context, std::vector<TraceResult>& results) {
  std::vector<Invocation>& first = results[0].trace.invocations;
  if (results.size() == 1 && first.size() != 2) {
    throw InputError(fmt::format(
        "--diff needs two invocations, not {}: give a selector twice, or two saved traces",
        first.size()));
  }
  if (results.size() == 1) {
    results.push_back(results[0]);
    results[0].trace.invocations.pop_back();
    results[1].trace.invocations.erase(results[1].trace.invocations.begin());
  }
  TraceComparison found = compare(results[0].trace, results[1].trace);
  Provenance info = results[0].info;
  info.fidelity.merge(results.back().info.fidelity);
  add_warnings(info.warnings, results.back().info.warnings);
  found.truncated |= !info.is_complete();
  if (context.common.json) {
    Json json = provenance_to_json(info, "trace");
    json.update(diff_to_json(found));
    context.print(json);
  } else {
    write_diff_text(context.out, found);
  }
  context.warn(warnings_of(info));
  return !found.same() ? kIncomplete : *found.same() ? kSuccess : kFinding;
}

int execute(Context& context, const TraceCommand& command) {
  const Common& common = context.common;
  check_outputs(common, {command.output}, {command.other});
  std::vector<TraceResult> results = gather(context, command);
  const auto is_empty = [](const TraceResult& result) { return result.trace.invocations.empty(); };
  const auto empty = std::ranges::find_if(results, is_empty);
  if (command.diff && empty == results.end()) return print_diff(context, results);

  const TraceResult& result = empty == results.end() ? results[0] : *empty;
  command.filter.check_fits(result.trace);
  if (!command.output.empty()) {
    os::write_atomically(command.output, [&](std::ostream& out) { write_trace_json(out, result); });
  }
  if (common.json) {
    write_trace_json(context.out, result, command.filter);
  } else if (command.output.empty()) {
    write_trace_text(context.out, result, command.filter);
  } else {
    context.out << fmt::format("Wrote {}, with {} invocation(s)\n",
                               printable(command.output.string()), result.trace.invocations.size());
  }
  context.warn(warnings_of(result.info));
  if (empty == results.end()) return kSuccess;
  const bool is_second = command.second && empty != results.begin();
  context.print_diagnostic(explain_no_match(
      result.info.event.value_or(0), is_second ? *command.second : command.request.selection));
  return kFinding;
}

const Registered kTraceCommand(
    70, {.name = "trace",
         .help = "Show what invocations did, statement by statement",
         .serving = Serving::InServer,
         .result = R"({"...": "#replay", "truncated?": "boolean", "matched?": "integer",
      "detail?": "string", "needed_bytes?": "integer", "narrowed?": "boolean",
      "shaders?": [{"...": "#source", "types": ["object"], "scopes": ["object"],
        "variables": ["object"]}],
      "invocations?": [{"...": "#invocation", "shader": "integer", "runs": "integer",
        "truncated": "boolean", "depth?": "number|string", "rejected?": "boolean|null",
        "discarded?": "boolean", "order?": "integer", "inputs": ["#step"], "outputs": ["#step"],
        "vertices?": [{"outputs": ["#step"]}], "steps": ["#step"]}],
      "same?": "boolean|null", "*": "any"})",
         .declare = declared<TraceCommand>});

}  // namespace
}  // namespace shaderprobe::cli
