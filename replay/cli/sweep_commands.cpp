// The commands that ask every invocation of an event, or of the frame.

#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/cli/commands.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/grid_files.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/printf_report.h"
#include "replay/report/text.h"
#include "replay/report/watch_report.h"

namespace shaderprobe::cli {
namespace {

std::string trace_command(const Common& common) {
  if (const auto& live = common.live) {
    return "shaderprobe trace --frame " + std::to_string(live->frame) +
           (live->count_submissions ? " --submissions" : "");
  }
  std::string command = "shaderprobe trace " + shell_word(common.capture);
  for (const auto& [stage, path] : common.replacements)
    command += " --replace " + shell_word(std::string(name_of(stage)) + "=" + path.string());
  return command;
}

std::string program_words(const Common& common) {
  if (!common.live) return {};
  std::string words = " --";
  for (const std::string& argument : common.live->arguments) words += " " + shell_word(argument);
  return words;
}

void save_mask(Session& session, const CheckCommand& command, const CheckResult& result) {
  const Heatmap mask =
      finding_mask(session, command.request, nullptr, result.about.fidelity.recomputed);
  const std::optional<Image> backdrop =
      mask.target ? session.target(*command.request.event) : std::nullopt;
  save_heatmap(
      command.output, mask,
      {.backdrop = backdrop ? &*backdrop : nullptr,
       .opacity = 0.9,
       .title = "invocations with a finding, event " + std::to_string(*command.request.event)});
}

PrintfResult gather(const Common& common, const PrintfRequest& request) {
  if (common.live) return collect_messages(live_program(common), request);
  Session session(common.capture, session_options(common));
  replace_shaders(session, common, request.event);
  return collect_messages(session, request);
}

CheckResult gather(const Common& common, const CheckCommand& command) {
  check_has_capture(common, !command.output.empty(), "a mask");
  if (common.live) return check(live_program(common), command.request);
  Session session(common.capture, session_options(common));
  replace_shaders(session, common, command.request.event, command.request.loop_limit);
  CheckResult result = check(session, command.request);
  if (!command.output.empty()) save_mask(session, command, result);
  return result;
}

}  // namespace

int run(const Common& common, const PrintfCommand& command) {
  const PrintfRequest& request = command.request;
  const PrintfResult result = gather(common, request);
  (common.json ? write_messages_json : write_messages_text)(std::cout, result);
  if (!result.failure.empty())
    throw ReplayError(result.failure + "; the messages are those from before that");
  tell_warnings(warnings_of(result.about));
  if (result.about.fidelity.recomputed && !common.json)
    std::cerr << fidelity_line(result.about.fidelity) << '\n';
  if (result.matched) return kSuccess;
  tell(request.event ? explain_no_match(*request.event, request.selection)
                     : "no invocation that prints matches the selection");
  return kFinding;
}

int run(const Common& common, const WatchCommand& command) {
  check_grid_path(command.output);
  check_outputs(common, {command.output});
  Session session(common.capture, session_options(common));
  replace_shaders(session, common, command.request.event);
  const Watch result = watch(session, command.request);
  save_watch(command.output, result, command.range);
  if (common.json) {
    Json json = watch_to_json(result);
    json["output"] = command.output;
    print_json(json);
  } else {
    write_watch_text(std::cout << "Wrote " << printable(command.output.string()) << ": ", result);
  }
  tell_warnings(warnings_of(result.about));
  if (result.matched) return kSuccess;
  tell(explain_no_match(command.request.event, command.request.selection));
  return kFinding;
}

int run(const Common& common, const CheckCommand& command) {
  if (!command.output.empty()) check_grid_path(command.output);
  check_outputs(common, {command.output});
  const CheckResult result = gather(common, command);
  if (common.json) {
    print_json(check_to_json(result));
  } else {
    write_check_text(std::cout, result, trace_command(common), program_words(common));
  }
  tell_warnings(warnings_of(result.about));
  if (!result.about.is_complete()) return kIncomplete;
  return result.findings.empty() ? kSuccess : kFinding;
}

}  // namespace shaderprobe::cli
