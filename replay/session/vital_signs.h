#pragma once

#include <chrono>

#include "capture/layer/pulse.h"
#include "replay/os/descriptor.h"
#include "replay/os/process.h"

namespace shaderprobe {

/// The session's side of a worker's Pulse.
class SharedPulse {
 public:
  SharedPulse();
  SharedPulse(const SharedPulse&) = delete;
  ~SharedPulse();

  int descriptor() const { return file_.number(); }
  layer::Pulse& operator*() const { return *pulse_; }
  layer::Pulse* operator->() const { return pulse_; }

 private:
  os::Descriptor file_;
  layer::Pulse* pulse_;
};

/// Tells, during one call, whether a worker is getting anywhere.
class VitalSigns {
 public:
  using Duration = std::chrono::steady_clock::duration;

  VitalSigns(const os::Process& process, const layer::Pulse& pulse)
      : process_(process), pulse_(pulse) {}

  /// Call it often. Most calls to a worker end before it has read anything.
  void update();
  /// Since a pipeline was created, a submission was made, or a shader was compiled.
  Duration since_progress() const { return Clock::now() - progressed_; }
  /// The same, or since it last took memory, as a compiler keeps doing. Processor time would not
  /// tell: a wait may spin.
  Duration since_work() const { return Clock::now() - std::max(progressed_, worked_); }

 private:
  using Clock = std::chrono::steady_clock;

  const os::Process& process_;
  const layer::Pulse& pulse_;
  Clock::time_point progressed_ = Clock::now(), worked_ = progressed_, updated_ = progressed_;
  uint64_t progress_ = 0, faults_ = 0;
};

}  // namespace shaderprobe
