#pragma once

#include "capture/layer/live_control.h"
#include "replay/target/event.h"

namespace shaderprobe::live {

/// A command that is about to run, and where its probes look for their headers.
struct SubmittedEvent {
  ShaderEvent work;
  uint32_t slot = 0;
  /// If not empty, why it has no probes.
  std::string problem;
};

/// Numbers the commands and markers of a frame.
class EventList {
 public:
  const std::vector<Event>& events() const { return events_; }
  /// Throws ReplayError if the submission makes no sense.
  std::vector<SubmittedEvent> add(const layer::Submission& submission);

 private:
  std::vector<Event> events_;
  std::vector<uint32_t> open_markers_;
};

}  // namespace shaderprobe::live
