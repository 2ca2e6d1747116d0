#include <clocale>
#include <iostream>

#include "replay/batch/run.h"
#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/report/text.h"

namespace shaderprobe::cli {
namespace {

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
                              .tell = tell};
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
    for (const batch::Regression& regression : record.verdict.regressions) {
      std::cout << name << ": " << printable(describe(regression)) << '\n';
      if (!regression.command.empty()) std::cout << "    " << printable(regression.command) << '\n';
    }
  });
  for (const std::string& text : totals.uncompared) std::cout << printable(text) << '\n';
  std::cout << totals.text() << ". See " << printable((output / "index.html").string()) << '\n';
}

}  // namespace

int run(const Common& common, const BatchCommand& command) {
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

}  // namespace shaderprobe::cli
