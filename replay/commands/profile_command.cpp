#include "replay/analysis/profile.h"
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/report/change_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/report/profile_report.h"

namespace shaderprobe::cli {
namespace {

struct ProfileCommand {
  std::optional<uint32_t> event;
  ProfileRequest request;
  ProfileTextOptions text;
  std::filesystem::path folded, speedscope;
};

void declare(OptionKit& kit, ProfileCommand& to) {
  ProfileRequest& request = to.request;
  kit.add_capture_or_program();
  kit.number("--event", "A draw or dispatch; without it, the whole frame is ranked", to.event);
  kit.add_selection(request.selection);
  kit.value("--clock", "subgroup|device|both|none", "The clocks to time with (both)",
            [&request](const std::string& given) {
              const auto clock = enum_named<Clock>(kClockNames, given);
              if (clock) request.clocks = {*clock};
              if (given == "none") request.clocks.clear();
              if (!clock && given != "none" && given != "both") {
                throw InputError("--clock takes subgroup|device|both|none, not '" + given + "'");
              }
            });
  kit.number("--repeats", "Timing replays for each clock (3)", request.repeats, 1);
  kit.number("--sample-one-in", "Time one invocation in N in each repeat (by the event's size)",
             request.sample_one_in, 1);
  kit.number("--top", "The most rows in a table (20)", to.text.max_rows, 1);
  kit.flag("--lines", "List the source with each line's hits", to.text.annotate);
  kit.path("--folded", "Also write folded stacks, for flame graphs", to.folded)->needs("--event");
  kit.path("--speedscope", "Also write JSON for speedscope", to.speedscope)->needs("--event");
}

int print_ranking(Context& context, const ProfileCommand& command) {
  const Common& common = context.common;
  const ProfileRequest& request = command.request;
  if (request.selection.narrows()) throw InputError("a selection needs --event");
  const Ranking ranking = run(
      context.target({}), RankingRequest{.stages = request.selection.stages,
                                         .repeats = request.clocks.empty() ? 0 : request.repeats});
  if (common.json) {
    context.print(ranking_to_json(ranking));
  } else {
    write_ranking_text(context.out, ranking, command.text.max_rows);
  }
  context.warn(warnings_of(ranking.info));
  return kSuccess;
}

int execute(Context& context, const ProfileCommand& command) {
  const Common& common = context.common;
  if (!command.event) return print_ranking(context, command);
  check_outputs(common, {command.folded, command.speedscope});
  ProfileRequest request = command.request;
  request.event = *command.event;
  const std::optional<Change> change = context.try_replacements(request.event);
  const ProfileResult result = run(context.target(request.event), request);
  if (!command.folded.empty()) {
    os::write_atomically(command.folded,
                         [&](std::ostream& out) { write_folded_stacks(out, result); });
  }
  if (!command.speedscope.empty()) {
    os::write_atomically(command.speedscope, [&](std::ostream& out) {
      out << dump(profile_to_speedscope(result)) << '\n';
    });
  }
  if (common.json) {
    Json json = profile_to_json(result);
    if (change) json["change"] = change_to_json(*change);
    context.print(json);
  } else if (result.invocations() > 0 || !request.selection.narrows()) {
    write_profile_text(context.out, result, command.text);
    if (change) context.out << change_line(*change) << '\n';
  }
  context.warn(warnings_of(result.info));
  return result.invocations() == 0 ? context.report_nothing(request.event, request.selection)
                                   : kSuccess;
}

const Registered kProfileCommand(
    80, {.name = "profile",
         .help = "Count and time an event's functions and lines, or rank the frame's events",
         .serving = Serving::InServer,
         .result = R"({"...": "#replay", "invocations?": "integer", "timings?": ["#timing"],
      "functions?": ["#node"], "regions?": ["#node"], "tree?": ["#node"],
      "lines?": [{"...": "#location", "stage": "string", "shader": "integer", "hits": "integer"}],
      "branches?": [{"...": "#location", "stage": "string", "shader": "integer", "hits": "integer",
        "taken?": "integer|null", "divergent?": "integer|null"}],
      "events?": [{"...": "#event", "invocations": "integer",
        "instructions": "integer", "gpu_ms": "number|null", "stages": ["object"]}],
      "shaders": ["object"], "change?": "#change"})",
         .declare = declared<ProfileCommand>});

}  // namespace
}  // namespace shaderprobe::cli
