#include <nlohmann/json.hpp>

#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/report/common.h"
#include "replay/report/device_diff_report.h"
#include "replay/report/diff_page.h"
#include "replay/report/frame_diff_report.h"
#include "replay/report/trace_report.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct DiffCommand {
  std::filesystem::path other, output, saved;
  std::vector<std::string> ignored;
  /// In percent.
  std::optional<double> tolerance;
  SaveRunRequest run;
};

void declare(OptionKit& kit, DiffCommand& to) {
  kit.add_capture_argument("The capture from before");
  kit.path("other", "The capture from after, or a run that another machine has saved", to.other);
  kit.path("-o,--output", "A .png of the difference, or an .html page", to.output);
  kit.texts("--ignore", "NAME", "A change that is no cause, with * for any text; may repeat",
            to.ignored);
  kit.app()
      .add_option("--tolerance", to.tolerance,
                  "How far a channel of a pixel may be off (0, or 2 between devices)")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0));
  kit.path("--save", "In place of a second capture: save this device's run, for another machine",
           to.saved)
      ->excludes("other", "--output");
  kit.number("--event", "With --save and a selection: trace that invocation too", to.run.event)
      ->needs("--save");
  kit.value(
         "--max-bytes", "SIZE", "With --save: the most that the run may take, unpacked (1G)",
         [&to](const std::string& given) { to.run.max_bytes = parse_size("--max-bytes", given); })
      ->needs("--save");
  kit.add_selection(to.run.selection);
}

bool is_page(const std::filesystem::path& output) {
  return lower_case(output.extension()) == ".html";
}

void save_difference(const DiffCommand& command, const std::optional<Image>& old,
                     const std::optional<Image>& now, double tolerance) {
  if (!have_one_size(old, now))
    throw InputError("there are no two images of one size for " + command.output.string());
  os::write_atomically(command.output, [&](std::ostream& out) {
    draw_difference(*old, *now, tolerance).write_png(out);
  });
}

template <class Result, class... More>
int report(Context& context, const Result& result, std::optional<bool> same, const More&... more) {
  context.common.json ? context.print(diff_to_json(result, more...))
                      : write_diff_text(context.out, result, more...);
  for (const Provenance& info : result.info) {
    for (const std::string& warning : warnings_of(info))
      context.warn({info.capture + ": " + warning});
  }
  return !same ? kIncomplete : *same ? kSuccess : kFinding;
}

int save_run(Context& context, const DiffCommand& command) {
  if (command.run.event.has_value() != command.run.selection.narrows())
    throw InputError("--save takes --event and a selection such as --pixel together, or neither");
  const SavedRun saved = run(context.session(), command.run);
  os::write_atomically(command.saved, [&](std::ostream& out) { write_saved_run(out, saved); });
  if (context.common.json) {
    Json json = diff_head({saved.info, saved.info}, std::nullopt);
    json.update({{"skipped", json["a"]["skipped"]}, {"output", command.saved}});
    json.erase("b");
    context.print(json);
  } else {
    context.out << printable(fmt::format("Wrote {}: {} events on {}", command.saved.string(),
                                         saved.steps.size(), saved.info.device))
                << '\n';
  }
  context.warn(warnings_of(saved.info));
  return kSuccess;
}

int compare_devices(Context& context, const DiffCommand& command) {
  if (command.run.selection.narrows() || !command.ignored.empty() || is_page(command.output))
    throw InputError("a saved run takes no selection, no --ignore and no .html");
  const SavedRun saved = load_saved_run(command.other);
  const double tolerance =
      command.tolerance ? *command.tolerance / 100 : DeviceDiffRequest::kUsualTolerance;
  const DeviceDiff diff = run(context.session(), DeviceDiffRequest{saved, tolerance});
  if (!command.output.empty() && diff.parting)
    save_difference(command, diff.parting->pictures[0], diff.parting->pictures[1], tolerance);
  return report(context, diff, diff.same(), shell_word(context.common.capture.filename()));
}

int execute(Context& context, const DiffCommand& command) {
  const Selection& selection = command.run.selection;
  if (command.other.empty() && command.saved.empty())
    throw InputError("`diff` needs a second capture, a saved run, or --save");
  if (!command.output.empty() && !is_page(command.output) &&
      lower_case(command.output.extension()) != ".png")
    throw InputError("the output's name must end in .png or .html");
  check_outputs(context.common, {command.output, command.saved}, {command.other});
  if (!command.saved.empty()) return save_run(context, command);
  if (is_saved_result(command.other)) return compare_devices(context, command);
  if (selection.narrows() && (!selection.is_one_pixel() || selection.thread ||
                              selection.workgroup || selection.vertex || selection.instance))
    throw InputError("of the selectors, two captures take only --pixel");
  if (selection.narrows() && (!command.output.empty() || !command.ignored.empty()))
    throw InputError("--pixel takes no -o and no --ignore");

  const double tolerance = command.tolerance.value_or(0) / 100;
  Session& now = context.second_session(command.other);
  if (selection.narrows()) {
    const PixelDiff diff =
        run(context.session(), now,
            PixelDiffRequest{selection.pixels->x, selection.pixels->y, tolerance});
    return report(context, diff, diff.is_same);
  }
  const FrameDiff diff = run(context.session(), now, DiffRequest{command.ignored, tolerance});
  const std::string words = fmt::format(
      "shaderprobe diff {} {}", shell_word(context.common.capture), shell_word(command.other));
  const int status = report(context, diff, diff.same(), words);
  if (is_page(command.output)) {
    os::write_atomically(command.output,
                         [&](std::ostream& out) { write_diff_page(out, diff, tolerance, words); });
  } else if (!command.output.empty()) {
    save_difference(command, diff.pictures[0], diff.pictures[1], tolerance);
  }
  return status;
}

const Registered kDiffCommand(
    57, {.name = "diff",
         .help = "Find what makes two captures differ, or one capture on two devices",
         .serving = Serving::InServer,
         .result = R"({"kind": "string", "same": "boolean|null", "a": "#replay", "b?": "#replay",
           "skipped": [{"event": "integer", "reason": "string", "capture?": "string"}],
           "picture?": "object|null", "causes?": ["#event pair"], "effects?": ["#event pair"],
           "ignored?": ["#event pair"], "values?": ["array"], "chain?": ["#event pair"],
           "parting?": "object|null", "output?": "string"})",
         .declare = declared<DiffCommand>});

}  // namespace
}  // namespace shaderprobe::cli
