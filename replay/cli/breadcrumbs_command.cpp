#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "capture/breadcrumbs/variables.h"
#include "replay/cli/commands.h"
#include "replay/launch/journal.h"
#include "replay/launch/supervision.h"
#include "replay/os/files.h"
#include "replay/session/worker.h"

namespace shaderprobe::cli {
namespace {

using namespace std::chrono_literals;
namespace crumbs = breadcrumbs;

/// Lets a program that has seen the loss print its own last words.
constexpr auto kGrace = 300ms;

template <class Value>
std::optional<std::string> text_of(const std::optional<Value>& value) {
  return value ? std::optional(fmt::format("{}", *value)) : std::nullopt;
}

std::optional<std::string> detail_name(std::optional<size_t> index) {
  return index ? std::optional(std::string(kBreadcrumbDetails.at(*index))) : std::nullopt;
}

os::Launch describe_launch(const BreadcrumbsCommand& command, const launch::Journal& journal) {
  std::string expanded;
  for (const size_t state : command.expanded) {
    expanded += fmt::format("{}{}", expanded.empty() ? "" : ",", kBreadcrumbStates.at(state));
  }
  os::Launch launch{.arguments = command.arguments,
                    .environment = layer_environment(crumbs::kLayerName)};
  // What has no value is removed, so that the layer's defaults apply.
  launch.environment.insert({
      {crumbs::kEnableVariable, "1"},
      {crumbs::kJournalVariable, journal.path()},
      {crumbs::kDescriptorVariable, std::nullopt},
      {crumbs::kHistoryVariable, text_of(command.history)},
      {crumbs::kExpandVariable, expanded},
      {crumbs::kDeviceDetailVariable, detail_name(command.device_detail)},
      {crumbs::kPipelineDetailVariable, detail_name(command.pipeline_detail)},
      {crumbs::kTimeoutVariable, text_of(command.timeout)},
      {crumbs::kFrameVariable, text_of(command.frame)},
      {crumbs::kEveryDrawVariable, command.every_draw ? "1" : "0"},
      {crumbs::kCoreVariable, command.core_only ? "1" : "0"},
  });
  return launch;
}

/// Takes in what the layer says. Text is printed as it comes. JSON and the output file hold one
/// report: the first of the gravest kind.
class Reports {
 public:
  enum Gravity { kNone, kFrame, kTimeout, kLoss };

  Reports(const Common& common, const BreadcrumbsCommand& command)
      : as_json_(common.json), output_(command.output) {}

  void take(const std::string& line) {
    // A process that was killed while it wrote leaves part of a line.
    const Json entry = parse_json(line);
    if (!entry.is_object()) return tell("warning: a report was cut short");
    if (gravity_ == kNone) process_ = entry.at("process").get<int>();
    if (!entry.contains("report")) return;
    const Json& reason = entry.at("report").at("reason");
    const Gravity gravity = reason == "frame" ? kFrame : reason == "timeout" ? kTimeout : kLoss;
    const std::string text = entry.at("text");
    if (!as_json_) std::cout << (gravity_ == kNone ? "" : "\n") << text << std::flush;
    if (gravity <= gravity_) return;
    gravity_ = gravity;
    keep(entry.at("report"), text);
  }

  void all_is_well() {
    const std::string summary = "No hang or loss of a device was seen.";
    if (!as_json_) std::cout << summary << '\n';
    keep({{"format", kJsonFormat}, {"reason", nullptr}, {"summary", summary}}, summary + "\n");
  }

  void finish() const {
    if (as_json_ && !kept_.is_null()) print_json(kept_);
    std::cout.flush();
  }

  Gravity gravity() const { return gravity_; }
  /// The latest to have made a device or the first to have reported, or 0.
  const std::atomic<int>& process() const { return process_; }

 private:
  void keep(const Json& json, const std::string& text) {
    kept_ = json;
    if (output_.empty()) return;
    os::write_atomically(output_, [&](std::ostream& out) {
      out << (output_.extension() == ".json" ? dump(json, 1) + "\n" : text);
    });
  }

  bool as_json_;
  std::filesystem::path output_;
  Gravity gravity_ = kNone;
  Json kept_;
  std::atomic<int> process_ = 0;
};

/// Throws if a run without a hang or a loss still proves nothing. `status` is empty if we end it.
void check_run(const BreadcrumbsCommand& command, const Reports& reports,
               const std::optional<os::ExitStatus>& status) {
  if (launch::DeferredInterrupt::pending()) throw ReplayError("interrupted");
  if (!status) return;
  const std::string ended = command.arguments.front() + " " + status->describe();
  if (reports.process() == 0) {
    throw ReplayError(ended + ", and never created a Vulkan device under our layer");
  }
  if (!status->ok()) throw ReplayError(ended + ", but no hang or loss of a device was seen");
  if (command.frame && reports.gravity() == Reports::kNone) {
    throw ReplayError(fmt::format("{} before frame {} had finished", ended, *command.frame));
  }
}

}  // namespace

int run(const Common& common, const BreadcrumbsCommand& command) {
  if (command.arguments.empty()) throw InputError("no program to run");
  if (command.timeout && std::isnan(*command.timeout)) throw InputError("--timeout takes a number");
  check_outputs(common, {command.output}, {command.arguments.begin(), command.arguments.end()});
  const launch::DeferredInterrupt interrupt;
  launch::Journal journal;
  Reports reports(common, command);
  launch::Program program(describe_launch(command, journal), reports.process());
  const auto read_journal = [&] {
    for (const std::string& line : journal.take_lines()) reports.take(line);
  };
  const std::optional<os::ExitStatus> status = program.wait(0ms, [&] {
    read_journal();
    return reports.gravity() != Reports::kNone && !command.keep_running;
  });
  if (!status && reports.gravity() == Reports::kLoss) program.wait(kGrace, [] { return false; });
  if (reports.gravity() != Reports::kNone) reports.finish();
  if (reports.gravity() >= Reports::kTimeout) return kFinding;
  check_run(command, reports, status);
  if (reports.gravity() == Reports::kNone) {
    reports.all_is_well();
    reports.finish();
  }
  return kSuccess;
}

}  // namespace shaderprobe::cli
