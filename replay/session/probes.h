#pragma once

#include <optional>

#include "instrument/record_layout.h"
#include "replay/error.h"
#include "replay/session/event.h"

namespace shaderprobe {

struct StageProbe {
  Stage stage;
  /// Must outlive the replay.
  const std::vector<uint32_t>* words;
  /// Its offsets count from the start of the request's data.
  StageHeader header;
  /// Set for rays, where it is also the shader's index in the pipeline's list.
  std::optional<uint32_t> table_entry;
};

struct EventProbe {
  const Work* work;
  std::vector<StageProbe> stages;

  /// The headers of ray tracing shaders lie in a table behind the usual ones.
  uint32_t slot_words() const {
    const size_t entries = work->event.traces_rays() ? work->pipeline.shaders.size() : 0;
    return kSlotWords + static_cast<uint32_t>(entries) * kHeaderWords;
  }
};

/// What one replay is to probe: one event, or several that can share a replay of the frame.
struct ProbeRequest {
  std::vector<EventProbe> events;
  std::vector<layer::Upload> uploads;  ///< Into the data.
  /// An offset of 0 means "none" in a header, so the data starts with two words that are not used.
  uint64_t data_words = 2;
  bool timed = false;
  bool count_samples = false;
  /// If the replay fails, Session::probe throws ReplayLost with what was written until then.
  bool survives_loss = false;

  /// Sets aside zeroed words, and returns their offset, which is even.
  uint32_t allocate(uint64_t words) {
    const auto offset = static_cast<uint32_t>(data_words);
    data_words += words + words % 2;
    return offset;
  }
  bool is_whole_frame() const { return events.at(0).work->in_frame; }
  uint32_t data_start() const {
    uint32_t words = 0;
    for (const EventProbe& event : events) words += event.slot_words();
    return words;
  }
  uint64_t total_words() const { return data_start() + data_words; }
};

class ReplayLost : public ReplayError {
 public:
  ReplayLost(const std::string& message, layer::Words data)
      : ReplayError(message), data(std::move(data)) {}

  layer::Words data;
};

struct ProbeResult {
  /// By event and stage, as in the request, after the GPU has written to them.
  std::vector<std::vector<StageHeader>> headers;
  /// The GPU time of all the probed commands, if it was asked for and could be measured.
  std::optional<double> nanoseconds;
  int64_t samples_passed = -1;
};

/// Whether the driver ended loops early in any of those stages.
bool has_cut_loops(const std::vector<StageHeader>& headers);

/// With the offsets that it has moved on.
StageHeader moved(StageHeader header, uint32_t distance);

/// The slots come first, one for each event, and then the data.
layer::Plan plan_for(const ProbeRequest& request);

/// `slots` is the start of the buffer after the replay.
ProbeResult result_of(const ProbeRequest& request, const layer::Report& report,
                      const layer::Words& slots);

}  // namespace shaderprobe
