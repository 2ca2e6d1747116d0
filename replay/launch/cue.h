#pragma once

#include <chrono>
#include <csignal>
#include <memory>

#include "replay/launch/capture_program.h"

namespace shaderprobe::launch {

/// Watches for the moment to capture: a time, a key, Enter on our terminal, or SIGUSR1.
class Cue {
 public:
  /// Throws InputError for a key with no such name.
  explicit Cue(const CaptureRequest& request);
  Cue(const Cue&) = delete;
  ~Cue();

  /// As in "after 20 s, or on `kill -USR1 123`".
  std::string describe() const;
  /// Call it often, as a key is seen only while it is down.
  bool has_come();

 private:
  class Keyboard;

  std::optional<std::chrono::milliseconds> delay_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string key_;
  std::unique_ptr<Keyboard> keyboard_;
  bool reads_terminal_ = false;
  struct sigaction previous_ {};
};

}  // namespace shaderprobe::launch
