#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "capture/breadcrumbs/variables.h"
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/launch/journal.h"
#include "replay/launch/supervision.h"
#include "replay/os/files.h"
#include "replay/session/worker.h"

namespace shaderprobe::cli {
namespace {

constexpr std::array<std::string_view, 3> kBreadcrumbStates = {"finished", "in-flight",
                                                               "not-started"};
constexpr std::array<std::string_view, 3> kBreadcrumbDetails = {"none", "brief", "full"};

struct BreadcrumbsCommand {
  std::vector<std::string> arguments;
  std::optional<uint32_t> history;
  /// Indices into kBreadcrumbStates. Empty for the default.
  std::vector<size_t> expanded;
  /// Indices into kBreadcrumbDetails.
  std::optional<size_t> device_detail, pipeline_detail;
  /// Seconds without progress on a busy queue. 0 for no watchdog.
  std::optional<double> timeout;
  /// Report when this frame has finished, though nothing is wrong.
  std::optional<uint32_t> frame;
  bool core_only = false;
  bool every_draw = false;
  bool keep_running = false;
  std::filesystem::path output;
};

void declare(OptionKit& kit, BreadcrumbsCommand& to) {
  kit.number("--history", "Frames to keep (3)", to.history, 1);
  kit.value(
      "--expand", "STATE,...", "Of finished, in-flight and not-started (in-flight)",
      [&to](const std::string& given) {
        for (const std::string& name : parse_names("--expand", given)) {
          const auto state = enum_named<size_t>(kBreadcrumbStates, name);
          if (!state)
            throw InputError("--expand takes finished|in-flight|not-started, not '" + name + "'");
          to.expanded.push_back(*state);
        }
      });
  kit.choice<size_t>("--device-detail", kBreadcrumbDetails, "What to say of the device (brief)",
                     to.device_detail);
  kit.choice<size_t>("--pipeline-detail", kBreadcrumbDetails, "What to say of pipelines (brief)",
                     to.pipeline_detail);
  kit.app()
      .add_option("--timeout", to.timeout,
                  "Report when a busy queue makes no progress for this long; 0 never (10)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e7));
  kit.number("--frame", "Also report when this frame has finished, from 0", to.frame);
  kit.flag("--core", "Use core Vulkan's markers even if the device has finer ones", to.core_only);
  kit.flag("--every-draw", "Mark the end of each draw, not of every 16th; that costs more",
           to.every_draw);
  kit.flag("--keep-running", "Let the program go on after a report", to.keep_running);
  kit.path("-o,--output", "Also save the report: as JSON if it ends in .json", to.output);
  kit.app()
      .add_option("program", to.arguments, "After --, the program and its arguments")
      ->required();
}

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
    if (!entry.is_object()) return print_diagnostic("warning: a report was cut short");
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

int execute(Context& context, const BreadcrumbsCommand& command) {
  const Common& common = context.common;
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

const Registered kBreadcrumbsCommand(
    30, {.name = "breadcrumbs",
         .help = "Run a Vulkan program, and name the command at which its GPU hangs",
         .serving = Serving::InChild,
         .result = R"({"reason": "string|null", "*": "any"})",
         .declare = declared<BreadcrumbsCommand>});

}  // namespace
}  // namespace shaderprobe::cli
