#include "replay/session/marked_replay.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "capture/breadcrumbs/variables.h"
#include "replay/session/in_flight.h"
#include "replay/session/open_capture.h"
#include "replay/session/timed_out.h"

namespace shaderprobe {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;
namespace crumbs = breadcrumbs;

/// How long a command must be stuck. Much less might blame one that is only slow.
Seconds stuck_limit(const WorkerOptions& options) {
  return Seconds(options.timeout) / 2;
}

/// Breadcrumbs go beneath the replay layer, which may be the only one to learn of a loss. Some
/// loaders order layers as they are named, and others as their manifests are found.
Json layer_variables() {
  const std::string first = layer_library().replace_filename("shaderprobe_replay.json");
  Json variables;
  for (const auto& [name, value] :
       layer_environment(fmt::format("{}:{}", layer::kLayerName, crumbs::kLayerName))) {
    variables[name] = (name.ends_with("_PATH") ? first + ":" : "") + value.value_or("");
  }
  return variables;
}

/// A worker with the breadcrumbs layer. Its calls end with Cancelled once the layer has reported.
class MarkedWorker {
 public:
  MarkedWorker(const WorkerOptions& options, bool dry_run)
      : options_(options), watcher_([this](const std::stop_token& stop) { watch(stop); }) {
    WorkerOptions own = options;
    own.timeout += options.timeout / 2;
    own.cancel = &done_;
    worker_.emplace(own);
    Json variables = {{crumbs::kEnableVariable, "1"},
                      {crumbs::kDryRunVariable, dry_run ? "1" : "0"},
                      {crumbs::kJournalVariable, std::filesystem::canonical("/proc/self") / "fd" /
                                                     std::to_string(journal_.number())},
                      {crumbs::kTimeoutVariable, fmt::format("{}", stuck_limit(options).count())},
                      {crumbs::kSubmissionsVariable, "1"},
                      {crumbs::kEveryDrawVariable, "1"},
                      {crumbs::kHistoryVariable, "1000000"},
                      {crumbs::kExpandVariable, "finished,in-flight,not-started"},
                      {crumbs::kFrameVariable, ""},
                      {crumbs::kDescriptorVariable, ""}};
    variables.update(layer_variables());
    worker_->call("set_environment", {{"variables", variables}}, "starting");
  }

  Worker& worker() { return *worker_; }

  /// The layer's first report, or null.
  Json report() const {
    std::istringstream lines(journal_.tail());
    for (std::string line; std::getline(lines, line);) {
      Json entry = parse_json(line);
      if (entry.contains("report")) return std::move(entry["report"]);
    }
    return {};
  }

 private:
  void watch(const std::stop_token& stop) {
    // Only the line of a report ends in a string.
    constexpr std::string_view kEnd = "\"}\n";
    for (; !stop.stop_requested() && !done_; std::this_thread::sleep_for(20ms)) {
      done_ =
          (options_.cancel != nullptr && *options_.cancel) || journal_.tail(kEnd.size()) == kEnd;
    }
  }

  const WorkerOptions& options_;
  os::Descriptor journal_ = os::Descriptor::memory_file("shaderprobe-breadcrumbs");
  std::atomic<bool> done_ = false;
  std::jthread watcher_;
  std::optional<Worker> worker_;
};

/// Returns the layer's report, or null. The first failure is the one to tell of, so all that fails
/// here is passed over.
Json run_marked(const WorkerOptions& options, bool dry_run,
                const std::function<void(Worker&)>& calls) {
  std::optional<MarkedWorker> marked;
  try {
    calls(marked.emplace(options, dry_run).worker());
  } catch (const std::runtime_error&) {
    if (options.cancel != nullptr && *options.cancel) throw Cancelled();
  }
  return marked ? marked->report() : Json();
}

}  // namespace

bool is_hang_or_loss(const ReplayError& error) {
  const auto* late = dynamic_cast<const TimedOut*>(&error);
  return error.code == ErrorCode::DeviceLost || (late != nullptr && !late->was_computing);
}

std::string find_in_flight(const std::filesystem::path& capture, const SessionOptions& options,
                           const std::vector<Event>& events, const Repeat& again) {
  const auto start = std::chrono::steady_clock::now();
  if (options.progress) {
    options.progress("replaying with markers, to see whether a command does not finish");
  }
  std::optional<uint32_t> last;
  const Json report = run_marked(options.worker, false, [&](Worker& worker) {
    open_capture(worker, capture);
    if (again) again(worker, last);
  });
  std::string found;
  if (!report.is_null()) {
    std::vector<Event> listed = events;
    if (events.empty() && !report.at("in_flight").empty()) {
      run_marked(options.worker, true,
                 [&](Worker& worker) { listed = open_capture(worker, capture); });
    }
    found = describe_in_flight(report, {listed, last, events.empty()});
  }
  const std::string how = fmt::format("second replay with markers, which took {:.1f} s more",
                                      Seconds(std::chrono::steady_clock::now() - start).count());
  if (found.empty()) return fmt::format(". A {}, showed no command in flight", how);
  const std::string why = report.at("reason") == "timeout"
                              ? fmt::format("stuck for {:g} s", stuck_limit(options.worker).count())
                              : "when the device was lost";
  return fmt::format(". In flight: {} ({} in a {})", found, why, how);
}

}  // namespace shaderprobe
