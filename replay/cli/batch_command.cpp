#include <clocale>
#include <iostream>

#include "replay/batch/run.h"
#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/report/text.h"

namespace shaderprobe::cli {
namespace {

batch::Totals run_batch(const Common& common, const BatchCommand& command) {
  batch::BatchRequest request{
      .paths = {command.paths.begin(), command.paths.end()},
      .output = command.output,
      .measure = {session_options(common), !command.untimed, command.timed_events,
                  command.loop_limit},
      .standards = {.gates_pictures = command.gates_pictures, .gates_time = command.gates_time},
      .jobs = command.jobs,
      .shard = command.shard[0],
      .shards = command.shard[1],
      .resume = command.resume,
      .force = command.force,
      .max_bytes = command.max_bytes,
      .tell = tell};
  // Each capture gets its line; the replays of several jobs would only run into each other.
  request.measure.session.progress = nullptr;
  if (!command.baseline.empty())
    request.standards.baseline = batch::Folder::finished(command.baseline);
  if (!command.budget.empty()) request.standards.budget = batch::read_budget(command.budget);
  return command.merges ? batch::merge_shards(request) : batch::run_batch(request);
}

void print_outcome(const Common& common, const std::filesystem::path& output,
                   const batch::Totals& totals) {
  if (common.json) return os::copy_file_to(output / "results.json", std::cout);
  batch::for_each_record(batch::Folder(output), [](const std::string&, const Json& record) {
    const std::string name = printable(record.at("name").get<std::string>());
    if (record.contains("error"))
      std::cout << name << ": error: " << printable(record["error"].get<std::string>()) << '\n';
    for (const Json& regression : record.at("regressions")) {
      std::cout << name << ": " << printable(batch::describe_regression(regression)) << "\n    "
                << printable(regression.at("command").get<std::string>()) << '\n';
    }
  });
  std::cout << totals.text() << ". See " << printable((output / "index.html").string()) << '\n';
}

}  // namespace

int run(const Common& common, const BatchCommand& command) {
  // libarchive gives the names of members in the locale's encoding, or not at all.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  try {
    const batch::Totals totals = run_batch(common, command);
    print_outcome(common, command.output, totals);
    return totals.errors > 0 ? kReplayFailed : totals.failed > 0 ? kFinding : kSuccess;
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("cannot use " + error.path1().string() + ": " + error.code().message());
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  } catch (const Json::exception& error) {
    throw InputError(std::string("the baseline or a shard is damaged: ") + error.what());
  }
}

}  // namespace shaderprobe::cli
