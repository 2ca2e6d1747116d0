#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/report/text.h"
#include "replay/report/trace_report.h"

namespace shaderprobe::cli {
namespace {

/// One result, or two if there are two selections or two files.
std::vector<TraceResult> gather(const Common& common, const TraceCommand& command) {
  if (!command.other.empty() && (!command.diff || command.second)) {
    throw InputError("a second file needs --diff, and takes the place of a second selector");
  }
  std::vector<TraceResult> results;
  if (!common.live && is_saved_result(common.capture)) {
    if (command.event || command.request.selection.narrows() || !common.replacements.empty()) {
      throw InputError(common.capture.string() +
                       " is a saved trace, which takes no --event, no selection and no --replace");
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
    if (common.live) return {trace(live_program(common), request)};
    Session session(common.capture, session_options(common));
    replace_shaders(session, common, command.event);
    results.push_back(trace(session, request));
    if (command.second) {
      request.selection = *command.second;
      results.push_back(trace(session, request));
    }
  }
  if (!command.other.empty()) results.push_back(load_trace(command.other));
  return results;
}

int print_diff(const Common& common, std::vector<TraceResult>& results) {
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
  Provenance about = results[0].about;
  about.fidelity.merge(results.back().about.fidelity);
  add_warnings(about.warnings, results.back().about.warnings);
  found.truncated |= !about.is_complete();
  if (common.json) {
    Json json = provenance_to_json(about);
    json.update(diff_to_json(found));
    print_json(json);
  } else {
    write_diff_text(std::cout, found);
  }
  tell_warnings(warnings_of(about));
  return !found.same() ? kIncomplete : *found.same() ? kSuccess : kFinding;
}

}  // namespace

int run(const Common& common, const TraceCommand& command) {
  check_outputs(common, {command.output}, {command.other});
  std::vector<TraceResult> results = gather(common, command);
  const auto is_empty = [](const TraceResult& result) { return result.trace.invocations.empty(); };
  const auto empty = std::ranges::find_if(results, is_empty);
  if (command.diff && empty == results.end()) return print_diff(common, results);

  const TraceResult& result = empty == results.end() ? results[0] : *empty;
  if (!command.output.empty()) {
    os::write_atomically(command.output, [&](std::ostream& out) { write_trace_json(out, result); });
  }
  if (common.json) {
    write_trace_json(std::cout, result);
  } else if (command.output.empty()) {
    write_trace_text(std::cout, result);
  } else {
    std::cout << fmt::format("Wrote {}, with {} invocation(s)\n",
                             printable(command.output.string()), result.trace.invocations.size());
  }
  tell_warnings(warnings_of(result.about));
  if (empty == results.end()) return kSuccess;
  const bool is_second = command.second && empty != results.begin();
  tell(explain_no_match(result.about.event.value_or(0),
                        is_second ? *command.second : command.request.selection));
  return kFinding;
}

}  // namespace shaderprobe::cli
