#pragma once

#include <mutex>
#include <optional>

#include "capture/trigger/mailbox.h"

namespace shaderprobe::trigger {

/// One device's progress through its frames.
struct Timeline {
  void* instance = nullptr;
  bool can_present = false;
  uint64_t frame = 0;
  /// The first that began after the launcher said to go.
  std::optional<uint64_t> frame_after_go;
};

/// Starts and ends the captures that the launcher asked for. Thread-safe.
class Trigger {
 public:
  /// Null if no launcher is listening. It is never destroyed, so exit handlers may use it.
  static Trigger* get();

  void instance_created(bool renderdoc_beneath);
  /// Call before each submission and present.
  void before_work(Timeline& device);
  void after_submission(Timeline& device);
  void after_present(Timeline& device);
  void before_destruction(Timeline& device);

 private:
  Trigger(std::filesystem::path folder, MappedMailbox mailbox);

  bool counts_submissions(const Timeline& device) const;
  bool claim(Timeline& device);
  void end_frame(Timeline& device);
  void begin_capture(const Timeline& device);
  void end_capture();
  void end_unfinished_frame();
  void at_exit();
  void fail();

  std::filesystem::path folder_;
  MappedMailbox mailbox_;
  std::mutex mutex_;
  /// The device that is captured, from its first wanted frame until it is destroyed.
  Timeline* chosen_ = nullptr;
  bool capturing_ = false;
};

}  // namespace shaderprobe::trigger
