#include <nlohmann/json.hpp>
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
  bool names_clock = false;
  std::filesystem::path folded, speedscope;
};

void declare(OptionKit& kit, ProfileCommand& to) {
  ProfileRequest& request = to.request;
  kit.add_capture_or_program();
  kit.number("--event", "A draw or dispatch; without it, the whole frame is ranked", to.event);
  kit.add_selection(request.selection);
  kit.value("--clock", "subgroup|device|both|none",
            "The clocks to time with (those that the output shows)",
            [&request, &to](const std::string& given) {
              to.names_clock = true;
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
  kit.number("--savings", "Measure what the N costliest parts would save (10 on a GPU, else 0)",
             request.savings)
      ->needs("--event");
  kit.value("--what-if", "[FILE:]A-B", "Also measure what these lines would save; may repeat",
            [&request](const std::string& given) {
              request.what_if.push_back(parse_lines("--what-if", given));
            })
      ->trigger_on_parse()
      ->needs("--event");
  kit.number("--top", "The most rows in a table (20)", to.text.max_rows, 1);
  kit.flag("--lines", "List the source with each line's costs", to.text.annotate);
  kit.path("--folded", "Also write folded stacks, for flame graphs", to.folded)->needs("--event");
  kit.path("--speedscope", "Also write JSON for speedscope", to.speedscope)->needs("--event");
}

int print_ranking(Context& context, const ProfileCommand& command) {
  const Common& common = context.common;
  const ProfileRequest& request = command.request;
  if (request.selection.narrows()) throw InputError("a selection needs --event");
  const std::optional<Change> change = context.try_edits({});
  const Ranking ranking = run(
      context.target({}), RankingRequest{.stages = request.selection.stages,
                                         .repeats = request.clocks.empty() ? 0 : request.repeats});
  if (common.json) {
    Json json = ranking_to_json(ranking);
    if (change) json["change"] = change_to_json(*change);
    context.print(json);
  } else {
    write_ranking_text(context.out, ranking, command.text.max_rows);
    if (change) context.out << change_line(*change) << '\n';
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
  request.only_telling_ticks = !common.json && !command.names_clock;
  const std::optional<Change> change = context.try_edits(request.event);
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
       "gpu_ms?": "number|null", "cpu_driver?": "boolean",
       "savings?": [{"...": "#saving", "name": "string", "kind": "string", "stage": "string",
         "shader": "integer", "last_line?": "integer", "saving_ms": "number|null",
         "reason?": "string"}],
      "functions?": ["#node"], "regions?": ["#node"], "tree?": ["#node"],
      "lines?": [{"...": "#saving", "stage": "string", "shader": "integer", "hits": "integer",
         "instructions": "integer", "texture_reads": "integer", "buffer_reads": "integer",
         "lane_use": "number|null", "uniform_reads?": "boolean", "uniform_value?": "boolean"}],
      "branches?": [{"...": "#location", "stage": "string", "shader": "integer", "hits": "integer",
        "taken?": "integer|null", "divergent?": "integer|null"}],
      "events?": [{"...": "#event", "invocations": "integer",
        "instructions": "integer", "gpu_ms": "number|null", "stages": ["object"]}],
      "shaders": ["object"], "change?": "#change"})",
         .declare = declared<ProfileCommand>});

}  // namespace
}  // namespace shaderprobe::cli
