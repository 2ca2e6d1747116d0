#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "capture/hook/outcome.h"

namespace shaderprobe::hook {

struct Request {
  /// Absolute, since the program may change its working folder before the capture ends.
  std::filesystem::path path;
  std::string comments;
  void* renderdoc_device = nullptr;
  std::function<void(const char*)> on_written;
};

/// Decides when captures start and end. The caller serialises all calls.
class Recorder {
 public:
  static Outcome find_renderdoc();

  Outcome begin(const Request& request);
  Outcome end();
  Outcome cancel();
  Outcome schedule(const Request& request, uint64_t first, uint32_t count);
  Outcome end_frame();

  uint64_t frame() const { return frame_; }
  bool pending() const { return running_ || schedule_; }

  /// The callback for a file just written, if any, to be run once the caller's lock is released.
  std::function<void()> take_notice();

 private:
  struct Schedule {
    Request request;
    uint64_t first;
    uint32_t count;
  };

  Outcome check_ready(const std::filesystem::path& path) const;
  Outcome start(const Request& request);
  Outcome finish();
  Outcome start_if_due();

  uint64_t frame_ = 0;
  std::optional<Request> running_;
  std::optional<Schedule> schedule_;
  std::function<void()> notice_;
};

}  // namespace shaderprobe::hook
