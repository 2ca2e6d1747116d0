#include "capture/breadcrumbs/tracker.h"

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <csignal>

namespace shaderprobe::breadcrumbs {
namespace {

using namespace std::chrono_literals;

/// Unlike printf, it pays no heed to the program's locale.
std::string seconds_text(std::chrono::duration<double> time) {
  std::array<char, 32> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), time.count()).ptr};
}

/// The program's signals are not for our thread, which inherits the mask that it is started under.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

Tracker::Tracker(DeviceAccess access, const Options& options, Reporter reporter)
    : gpu_(std::move(access)),
      options_(options),
      reporter_(std::move(reporter)),
      memory_(gpu_),
      recordings_(gpu_),
      timeline_(gpu_, memory_, options_) {
  if (options_.timeout <= 0s && !options_.frame) return;
  const BlockedSignals blocked;
  watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void Tracker::stop() {
  watchdog_ = {};
  report_awaited_frame();
}

CommandBuffer& Tracker::add(const CommandBuffer& buffer) {
  const std::unique_lock lock(buffers_mutex_);
  return buffers_[buffer.handle] = buffer;
}

CommandBuffer* Tracker::find(VkCommandBuffer handle) {
  const std::shared_lock lock(buffers_mutex_);
  const auto found = buffers_.find(handle);
  return found != buffers_.end() ? &found->second : nullptr;
}

void Tracker::remove(VkCommandBuffer handle) {
  objects_.remove(VK_OBJECT_TYPE_COMMAND_BUFFER, number_of(handle));
  const std::unique_lock lock(buffers_mutex_);
  buffers_.erase(handle);
}

void Tracker::remove_pool(VkCommandPool pool) {
  const std::unique_lock lock(buffers_mutex_);
  std::erase_if(buffers_, [&](const auto& item) {
    if (item.second.pool != pool) return false;
    objects_.remove(VK_OBJECT_TYPE_COMMAND_BUFFER, number_of(item.first));
    return true;
  });
}

MarkedRecording& Tracker::begin(CommandBuffer& buffer, Place place) {
  // The history may still hold the old recording, whose markers must stay as they are.
  buffer.recording.reset();
  buffer.recording = recordings_.take();
  const bool marked = !buffer.is_protected && gpu_.can_mark(buffer.family);
  buffer.recording->start(buffer.handle, buffer.family, place, marked ? &memory_ : nullptr);
  return *buffer.recording;
}

RecordingRef Tracker::sealed_recording(VkCommandBuffer handle) {
  const CommandBuffer* buffer = find(handle);
  return buffer != nullptr && buffer->recording && buffer->recording->sealed() ? buffer->recording
                                                                               : nullptr;
}

void Tracker::execute(MarkedRecording& recording, std::span<const VkCommandBuffer> secondaries) {
  for (VkCommandBuffer handle : secondaries) {
    recording.execute({handle, objects_.name(VK_OBJECT_TYPE_COMMAND_BUFFER, number_of(handle)),
                       sealed_recording(handle)});
  }
}

VkResult Tracker::observe(VkResult result, const char* function) {
  if (result == VK_ERROR_DEVICE_LOST) {
    report_loss(function);
  } else {
    report_awaited_frame();
  }
  return result;
}

Report Tracker::make_report(Reason reason, std::string summary, const Snapshot& snapshot) const {
  return {reason,          std::move(summary), gpu_,
          objects_,        options_,           build_tree(snapshot, objects_),
          snapshot.dropped};
}

void Tracker::report_now(const Reporter& reporter) {
  const Snapshot snapshot = timeline_.snapshot();
  reporter(make_report(Reason::kRequest, "The program asked for this report.", snapshot));
}

void Tracker::report_loss(const char* function) {
  const std::lock_guard lock(report_mutex_);
  if (std::exchange(lost_, true)) return;
  const Snapshot snapshot = timeline_.snapshot();
  Report report = make_report(
      Reason::kDeviceLost,
      std::string("The device was lost: ") + function + " returned VK_ERROR_DEVICE_LOST.",
      snapshot);
  if (Fault fault; query_fault(gpu_, fault)) report.fault = std::move(fault);
  reporter_(report);
}

void Tracker::report_awaited_frame() {
  if (!options_.frame) return;
  const std::lock_guard lock(report_mutex_);
  const std::optional<Snapshot> snapshot = lost_ ? std::nullopt : timeline_.take_awaited_frame();
  if (!snapshot) return;
  reporter_(make_report(Reason::kFrame,
                        "Frame " + std::to_string(*options_.frame) + ", as asked for.", *snapshot));
}

void Tracker::report_stall() {
  const std::lock_guard lock(report_mutex_);
  const std::optional<uint32_t> queue = lost_ ? std::nullopt : timeline_.find_stall();
  if (!queue) return;
  const Snapshot snapshot = timeline_.snapshot();
  reporter_(make_report(Reason::kTimeout,
                        "Queue " + std::to_string(*queue) + " has passed no marker for " +
                            seconds_text(options_.timeout) + " s.",
                        snapshot));
}

void Tracker::watch(const std::stop_token& stop) {
  using Seconds = std::chrono::duration<double>;
  const bool timed = options_.timeout > 0s;
  const Seconds period = timed ? std::clamp<Seconds>(options_.timeout / 8, 1ms, 100ms) : 100ms;
  std::mutex mutex;
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex);
  while (!sleeper.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
    report_awaited_frame();
    if (timed) report_stall();
  }
}

}  // namespace shaderprobe::breadcrumbs
