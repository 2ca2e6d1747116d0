#include "replay/session/worker.h"

#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "replay/os/files.h"
#include "replay/os/guard.h"
#include "replay/session/replies.h"
#include "replay/session/timed_out.h"

namespace shaderprobe {
namespace {

using namespace std::chrono_literals;

constexpr int kChannel = 3;
constexpr int kBulk = 4;
constexpr int kPulse = 5;
/// Only its last line is ever shown.
constexpr size_t kMaxLogBytes = 1 << 20;

std::map<std::string, std::optional<std::string>> worker_environment(const WorkerOptions& options) {
  auto variables = layer_environment(layer::kLayerName);
  variables["SHADERPROBE_LAYER"] = layer_library();
  variables[layer::kPulseVariable] = std::to_string(kPulse);
  variables[layer::kDeviceVariable] =
      options.device.empty() ? std::nullopt : std::optional(options.device);
  variables["ENABLE_VULKAN_RENDERDOC_CAPTURE"] = std::nullopt;
  return variables;
}

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

std::filesystem::path capturing_library(const WorkerOptions& options) {
  const std::string chosen = chosen_renderdoc(options.renderdoc);
  // A release's qrenderdoc may need a display, which a capture does not.
  if (const auto library = library_in_release(chosen)) return *library;
  try {
    return Worker(options).host().library;
  } catch (const ReplayError&) {
    if (!chosen.empty()) throw;
    return {};
  }
}

std::filesystem::path layer_library() {
  return os::private_directory() / "layer" / "libshaderprobe_layer.so";
}

std::map<std::string, std::optional<std::string>> layer_environment(const std::string& name) {
  // The loader ignores the paths to add if VK_LAYER_PATH is set.
  const char* path = os::environment("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
  return {{path, os::prepend_to_list(layer_library().parent_path(), path)},
          {"VK_INSTANCE_LAYERS", os::prepend_to_list(name, "VK_INSTANCE_LAYERS")}};
}

Worker::Worker(WorkerOptions options)
    : options_(std::move(options)),
      bulk_(os::Descriptor::memory_file("shaderprobe-bulk")),
      log_(os::Descriptor::memory_file("shaderprobe-log")) {
  std::string first_reason;
  const std::vector<HostCandidate> candidates = host_candidates(options_.renderdoc);
  for (const HostCandidate& candidate : candidates) {
    try {
      start(candidate);
      return;
    } catch (const WorkerFailure& error) {
      if (first_reason.empty()) first_reason = candidate.program + ": " + error.what();
    } catch (const InputError& error) {
      if (candidates.size() == 1) first_reason = error.what();
    } catch (const WorkerDied& error) {
      if (candidates.size() == 1) throw;
      if (first_reason.empty()) first_reason = candidate.program + ": " + error.what();
    }
  }
  throw ReplayError(explain_no_host(options_.renderdoc,
                                    first_reason.empty() ? "nothing could be run" : first_reason));
}

void Worker::start(const HostCandidate& candidate) {
  auto [ours, theirs] = os::Descriptor::channel();
  channel_ = std::move(ours);
  os::Launch launch = worker_launch(candidate, home_.path());
  os::guard_renderdoc(launch, home_.path());
  launch.environment.merge(worker_environment(options_));
  const int output = options_.verbose ? 2 : log_.number();
  launch.descriptors = {{1, output},
                        {2, output},
                        {kChannel, theirs.number()},
                        {kBulk, bulk_.number()},
                        {kPulse, pulse_.descriptor()}};
  process_ = std::make_unique<os::Process>(launch);
  theirs = {};
  const Json host = receive("starting");
  host_ = {host.value("version", ""),
           host.value("module", ""),
           host.value("library", ""),
           candidate.is_qrenderdoc ? candidate.program : host.value("host", ""),
           host.value("python", ""),
           candidate.is_qrenderdoc};
}

Worker::~Worker() {
  is_ending_ = true;
  if (abandoned_.valid()) abandoned_.wait();
  // A closed channel tells it to shut down.
  channel_ = {};
  const std::optional<os::ExitStatus> status = process_ ? process_->wait_for(3s) : std::nullopt;
  if (status && status->ok()) home_.share_cache();
}

void Worker::report_death(const std::string& activity) {
  process_->wait_for(500ms);
  const os::ExitStatus status = process_->stop();
  process_.reset();
  if (status.signal == SIGSEGV || status.signal == SIGABRT) home_.drop_shared_cache();
  const std::string words = last_line(log_.tail(400));
  throw WorkerDied(fmt::format("the replay worker crashed while {}: it {}{}", activity,
                               status.describe(),
                               words.empty() ? "" : ", after printing: " + words));
}

void Worker::throw_if_cancelled() const {
  if (options_.cancel != nullptr && *options_.cancel) throw Cancelled();
}

void Worker::abandon(std::string line) {
  constexpr auto kPatience = 3s;
  pulse_->abandoned = true;
  abandoned_ = std::async(std::launch::async, [this, kPatience, line = std::move(line)]() mutable {
    VitalSigns signs(*process_, *pulse_);
    while (!line.ends_with('\n') && !is_ending_ && channel_.receive(line, 20ms)) {
      signs.update();
      const bool is_late = options_.timeout != 0ms && signs.since_progress() > options_.timeout;
      if (is_late || signs.since_work() > kPatience) break;
    }
    try {
      if (line.ends_with('\n') && result_in_line(line)) return;
    } catch (const Error&) {
      // The device may be lost.
    }
    process_.reset();
  });
}

bool Worker::alive() {
  if (abandoned_.valid()) {
    while (abandoned_.wait_for(20ms) != std::future_status::ready) throw_if_cancelled();
    abandoned_.get();
    pulse_->abandoned = false;
  }
  return process_ != nullptr;
}

Json Worker::receive(const std::string& activity) {
  VitalSigns signs(*process_, *pulse_);
  std::string line;
  while (!line.ends_with('\n')) {
    if (!channel_.receive(line, 20ms)) report_death(activity);
    try {
      throw_if_cancelled();
      if (while_waiting && !line.ends_with('\n')) while_waiting();
    } catch (const Cancelled&) {
      // A worker that is starting has nothing to lose.
      host_.program.empty() ? process_.reset() : abandon(std::move(line));
      throw;
    }
    signs.update();
    if (options_.timeout == 0ms || line.ends_with('\n') ||
        signs.since_progress() <= options_.timeout)
      continue;
    const bool was_computing = signs.since_work() < options_.timeout / 2;
    process_.reset();
    throw TimedOut(fmt::format("timed out after {} s while {}{}; --timeout allows more",
                               std::chrono::duration<double>(options_.timeout).count(), activity,
                               was_computing ? ", still at work, as when a driver compiles" : ""),
                   was_computing);
  }
  if (std::optional<Json> result = result_in_line(line)) return std::move(*result);
  process_.reset();
  throw ReplayError("the replay worker's answer makes no sense, while " + activity);
}

Json Worker::call(const std::string& name, const Json& arguments, const std::string& activity) {
  if (!alive()) throw ReplayError("the replay worker has ended");
  if (log_.size() > kMaxLogBytes) log_.clear();
  const Json request = {{"call", name},
                        {"arguments", arguments.is_null() ? Json::object() : arguments}};
  if (!channel_.send(dump(request) + "\n")) report_death(activity);
  return receive(activity);
}

void Worker::read_bulk(std::vector<std::byte>& bytes, size_t size) const {
  bytes.resize(std::min(size, bulk_.size()));
  if (bytes.size() < size || !bulk_.read_at(0, bytes))
    throw ReplayError("the replay worker sent less data than it said");
}

std::vector<std::byte> Worker::exchange(const std::vector<std::byte>& request) {
  bulk_.overwrite(request);
  const int64_t size = call("layer", {{"size", request.size()}}, "waiting for the device");
  if (size < 0) throw ReplayError("the layer cannot use the file that it shares with the session");
  std::vector<std::byte> reply;
  read_bulk(reply, static_cast<size_t>(size));
  return reply;
}

}  // namespace shaderprobe
