#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include <future>
#include "capture/layer/archive.h"
#include "capture/layer/control.h"
#include "instrument/values/value_json.h"
#include "replay/error.h"
#include "replay/session/hosts.h"
#include "replay/session/renderdoc_home.h"
#include "replay/session/vital_signs.h"
#include "replay/target/layer_reply.h"

namespace shaderprobe {

struct WorkerOptions {
  /// The longest that a call may make no progress. Zero for no limit.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);
  /// The layer::device_identity of the device to replay on; empty lets RenderDoc choose.
  std::string device;
  /// Lets RenderDoc, the driver and any layers print to our standard error.
  bool verbose = false;
  /// Set from any thread, it ends the call in progress with Cancelled.
  const std::atomic<bool>* cancel = nullptr;
  /// The installation to use: see chosen_renderdoc.
  std::string renderdoc;
};

struct RenderDocHost {
  std::string version;
  std::string module;
  /// The path of its librenderdoc.so.
  std::string library;
  std::string program;
  std::string python;
  bool is_qrenderdoc = false;
};

/// RenderDoc refused a call. The worker lives on.
class WorkerFailure : public ReplayError {
 public:
  WorkerFailure(std::string kind, const std::string& message)
      : ReplayError(message,
                    kind.ends_with("DeviceLost") ? ErrorCode::DeviceLost : ErrorCode::ReplayFailed),
        kind(std::move(kind)) {}

  /// RenderDoc's name for the result, after "input:" if the capture is at fault.
  std::string kind;
};

class WorkerDied : public ReplayError {
 public:
  explicit WorkerDied(const std::string& message) : ReplayError(message, ErrorCode::WorkerDied) {}
};

/// The process that holds RenderDoc. It ends with this object, or with the thread that made it.
class Worker {
 public:
  /// Finds a Python that has RenderDoc's module, or qrenderdoc. Throws ReplayError if there is
  /// none.
  explicit Worker(WorkerOptions options);
  Worker(const Worker&) = delete;
  ~Worker();

  const RenderDocHost& host() const { return host_; }
  /// False once it has crashed or timed out. A cancelled call goes on unless it is stuck, so that
  /// the capture stays open; this waits for its end.
  bool alive();
  const layer::Pulse& pulse() const { return *pulse_; }
  /// Called many times a second during a call. It may throw Cancelled.
  std::function<void()> while_waiting;

  /// Calls a method of the adapter. `activity` reads on from "while", for errors.
  Json call(const std::string& name, const Json& arguments, const std::string& activity);
  /// For the next call to read.
  void write_bulk(std::span<const std::byte> bytes) const { bulk_.overwrite(bytes); }
  /// What the last call left in the bulk file.
  void read_bulk(std::vector<std::byte>& bytes, size_t size) const;
  size_t bulk_size() const { return bulk_.size(); }

  template <class Result = void, class... Argument>
  Result call_layer(layer::Call call, const Argument&... argument) {
    layer::Encoder request;
    ((request << call) << ... << argument);
    return layer_result<Result>(exchange(request.bytes()));
  }

 private:
  void start(const HostCandidate& candidate);
  Json receive(const std::string& activity);
  void abandon(std::string line);
  void throw_if_cancelled() const;
  [[noreturn]] void report_death(const std::string& activity);
  std::vector<std::byte> exchange(const std::vector<std::byte>& request);

  WorkerOptions options_;
  RenderDocHost host_;
  os::Descriptor channel_, bulk_, log_;
  RenderDocHome home_;
  SharedPulse pulse_;
  std::unique_ptr<os::Process> process_;
  /// Awaits the reply to a cancelled call. Until it is ready, `process_` and `channel_` are its
  /// own.
  std::future<void> abandoned_;
  std::atomic<bool> is_ending_ = false;
};

/// The librenderdoc.so of the RenderDoc that replays, since a capture opens only in one that is at
/// least as new as its own. Empty if none can replay, and none was chosen.
std::filesystem::path capturing_library(const WorkerOptions& options);

std::filesystem::path layer_library();
/// The variables that put one of our layers beneath a program.
std::map<std::string, std::optional<std::string>> layer_environment(const std::string& name);

}  // namespace shaderprobe
