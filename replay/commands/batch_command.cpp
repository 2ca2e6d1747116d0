#include <clocale>
#include <iostream>

#include "replay/analysis/check.h"
#include "replay/batch/causes.h"
#include "replay/batch/run.h"
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/os/files.h"
#include "replay/text/text.h"

namespace shaderprobe::cli {
namespace {

struct BatchCommand {
  /// Then the paths are the outputs of shards.
  bool merges = false;
  std::vector<std::string> paths;
  std::filesystem::path output, baseline, budget;
  bool gates_pictures = false, gates_time = false;
  double picture_tolerance = 0;
  uint32_t jobs = 1;
  std::array<uint32_t, 2> shard = {1, 1};
  bool resume = false, force = false, untimed = false;
  uint32_t timed_events = 3;
  uint32_t loop_limit = kDefaultLoopLimit;
  uint64_t max_bytes = uint64_t{4} << 30;
};

struct MergeCommand : BatchCommand {};

void add_standards(OptionKit& kit, BatchCommand& to) {
  kit.path("-o,--output", "The folder for the results", to.output)->required()->type_name("DIR");
  kit.path("--baseline", "The results of an earlier run, to compare with", to.baseline)
      ->type_name("DIR");
  kit.path("--budget", "Limits and tolerances, in TOML", to.budget);
  kit.value("--gate", "pictures|time",
            "Also fail on these, beside instructions and findings; may repeat",
            [&to](const std::string& given) {
              for (const std::string& gate : parse_names("--gate", given)) {
                if (gate != "pictures" && gate != "time")
                  throw InputError("--gate takes pictures|time, not '" + gate + "'");
                (gate == "time" ? to.gates_time : to.gates_pictures) = true;
              }
            })
      ->trigger_on_parse()
      ->needs("--baseline");
  kit.app()
      .add_option("--picture-tolerance", to.picture_tolerance,
                  "How far a channel of a pixel may be off, in percent of its range (0)")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0));
}

void declare(OptionKit& kit, BatchCommand& to) {
  kit.app()
      .add_option("paths", to.paths, "Captures, folders, and zip or tar archives")
      ->type_name("PATH")
      ->required();
  add_standards(kit, to);
  kit.number("--jobs", "Captures to replay side by side, except while one is timed (1)", to.jobs,
             1);
  kit.value("--shard", "I/N", "Only every Nth capture, from the Ith; I counts from 1",
            [&to](const std::string& given) {
              const std::vector<uint32_t> parts = parse_numbers("--shard", given, 2, 2, "I/N", "/");
              if (parts[0] == 0 || parts[0] > parts[1])
                throw InputError("--shard takes I/N, with I from 1 to N");
              to.shard = {parts[0], parts[1]};
            });
  kit.flag("--resume", "Go on with a run that was killed, and keep its errors and timings too",
           to.resume);
  kit.flag("--force", "Replay even the captures that are unchanged", to.force)
      ->excludes("--resume");
  kit.flag("--no-timing", "Only count and check", to.untimed);
  kit.number("--timed-events",
             "Time the functions of this many of each capture's costliest events (3)",
             to.timed_events);
  kit.number("--loop-limit", "Report a loop after this many passes (50000)", to.loop_limit, 1);
  kit.value("--max-size", "SIZE", "The most that a member of an archive may expand to (4G)",
            [&to](const std::string& given) { to.max_bytes = parse_size("--max-size", given); });
  kit.add_source_directories();
  kit.add_worker_options();
}

void declare(OptionKit& kit, MergeCommand& to) {
  to.merges = true;
  kit.app()
      .add_option("shards", to.paths, "The folder of each shard")
      ->type_name("DIR")
      ->required();
  add_standards(kit, to);
}

batch::Totals run_batch(const Common& common, const BatchCommand& command) {
  if (command.picture_tolerance != 0 && !command.gates_pictures)
    throw InputError("--picture-tolerance needs --gate pictures");
  batch::BatchRequest request{.paths = {command.paths.begin(), command.paths.end()},
                              .output = command.output,
                              .measure = {session_options(common), !command.untimed,
                                          command.timed_events, command.loop_limit},
                              .standards = {.has_baseline = !command.baseline.empty(),
                                            .gates_pictures = command.gates_pictures,
                                            .gates_time = command.gates_time,
                                            .picture_tolerance = command.picture_tolerance},
                              .jobs = command.jobs,
                              .shard = command.shard[0],
                              .shards = command.shard[1],
                              .resume = command.resume,
                              .force = command.force,
                              .max_bytes = command.max_bytes,
                              .print_diagnostic = print_diagnostic};
  // Each capture gets its line; the replays of several jobs would only run into each other.
  request.measure.session.progress = nullptr;
  if (!command.baseline.empty()) request.baseline = batch::Folder::finished(command.baseline);
  if (!command.budget.empty()) request.standards.budget = batch::read_budget(command.budget);
  return command.merges ? batch::merge_shards(request) : batch::run_batch(request);
}

void print_outcome(const Common& common, const std::filesystem::path& output,
                   const batch::Totals& totals) {
  if (common.json) return os::copy_file_to(output / "results.json", std::cout);
  batch::Folder(output).for_each_record([](const std::string&, const batch::Record& record) {
    const std::string name = printable(record.name);
    for (const std::string& problem : record.problems())
      std::cout << name << ": error: " << printable(problem) << '\n';
    for (const auto& [text, command] : batch::lines_of(record.verdict)) {
      std::cout << name << ": " << printable(text) << '\n';
      if (!command.empty()) std::cout << "    " << printable(command) << '\n';
    }
  });
  for (const std::string& text : totals.uncompared) std::cout << printable(text) << '\n';
  std::cout << totals.text() << ". See " << printable((output / "index.html").string()) << '\n';
}

int execute(Context& context, const BatchCommand& command) {
  const Common& common = context.common;
  // libarchive gives the names of members in the locale's encoding, or not at all.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  try {
    const batch::Totals totals = run_batch(common, command);
    print_outcome(common, command.output, totals);
    return totals.errors > 0 ? kIncomplete : totals.passed() ? kSuccess : kFinding;
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot use " + error.path1().string() + ": " + error.code().message());
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

const Registered kBatchCommand(
    140, {.name = "batch",
          .help = "Measure and check many captures, and compare them with an earlier run",
          .serving = Serving::InChild,
          .result = R"({"*": "any"})",
          .declare = declared<BatchCommand>});

const Registered kMergeCommand(150, {.name = "merge",
                                     .help = "Join the results of a batch's shards",
                                     .serving = Serving::InChild,
                                     .result = R"({"*": "any"})",
                                     .declare = declared<MergeCommand>});

}  // namespace
}  // namespace shaderprobe::cli
