#pragma once

#include <functional>
#include <thread>

#include "capture/breadcrumbs/report.h"

namespace shaderprobe::breadcrumbs {

/// Like the Vulkan object, it belongs to one thread at a time.
struct CommandBuffer {
  VkCommandBuffer handle = VK_NULL_HANDLE;
  VkCommandPool pool = VK_NULL_HANDLE;
  uint32_t family = 0;
  bool secondary = false;
  /// A protected command buffer may not write to memory that the host can read.
  bool is_protected = false;
  /// Null until it is begun.
  RecordingRef recording;
  /// For the API: its open markers and passes, and how many markers have had no name.
  std::vector<Kind> open;
  uint32_t numbered_markers = 0;
};

using Reporter = std::function<void(const Report&)>;

/// The breadcrumbs of one device, for the layer and the API alike. Thread-safe.
class Tracker {
 public:
  /// `reporter` is called on the watchdog's thread or the caller's, one call at a time.
  Tracker(DeviceAccess access, const Options& options, Reporter reporter);
  Tracker(const Tracker&) = delete;
  ~Tracker() { stop(); }

  /// Ends the watchdog, after a last look for the awaited frame.
  void stop();

  const Gpu& gpu() const { return gpu_; }
  Objects& objects() { return objects_; }
  Timeline& timeline() { return timeline_; }

  /// Replaces what was known of that handle.
  CommandBuffer& add(const CommandBuffer& buffer);
  /// Null if it is unknown.
  CommandBuffer* find(VkCommandBuffer handle);
  void remove(VkCommandBuffer handle);
  void remove_pool(VkCommandPool pool);

  MarkedRecording& begin(CommandBuffer& buffer, Place place);
  /// In place of vkCmdExecuteCommands.
  void execute(MarkedRecording& recording, std::span<const VkCommandBuffer> secondaries);
  /// In place of vkQueueSubmit and vkQueueSubmit2.
  VkResult submit(VkQueue queue, std::span<const VkSubmitInfo> batches, VkFence fence);
  VkResult submit(VkQueue queue, std::span<const VkSubmitInfo2> batches, VkFence fence);

  /// Reports if `result` is the first news of a lost device, or the awaited frame has finished.
  VkResult observe(VkResult result, const char* function);
  void report_now(const Reporter& reporter);

 private:
  template <class Batch, class Submit>
  VkResult submit_with(Submit call, VkQueue queue, std::span<const Batch> batches, VkFence fence);
  RecordingRef sealed_recording(VkCommandBuffer handle);
  Report make_report(Reason reason, std::string summary, const Snapshot& snapshot) const;
  void report_loss(const char* function);
  void report_awaited_frame();
  void report_stall();
  void watch(const std::stop_token& stop);

  const Gpu gpu_;
  const Options options_;
  const Reporter reporter_;
  Objects objects_;
  MarkerMemory memory_;
  RecordingPool recordings_;
  Timeline timeline_;
  std::shared_mutex buffers_mutex_;
  std::unordered_map<VkCommandBuffer, CommandBuffer> buffers_;
  /// Held from the snapshot until the reporter returns, so that a second thread that learns of the
  /// loss cannot end the process first.
  std::mutex report_mutex_;
  bool lost_ = false;
  std::jthread watchdog_;
};

}  // namespace shaderprobe::breadcrumbs
