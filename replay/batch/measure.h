#pragma once

#include <shared_mutex>

#include "replay/analysis/check.h"
#include "replay/batch/folder.h"
#include "replay/session/session.h"

namespace shaderprobe::batch {

struct MeasureOptions {
  SessionOptions session;
  bool timed = true;
  /// The costliest events, whose functions are timed too. Each takes a compile and several replays.
  uint32_t timed_events = 3;
  uint32_t loop_limit = kDefaultLoopLimit;
};

/// Replays a capture, and writes its attachments to `folder`. It holds `device` shared while it
/// counts, and alone while it times.
Measurement measure(const std::filesystem::path& capture, const MeasureOptions& options,
                    std::shared_mutex& device, const Folder& folder, const std::string& id);

}  // namespace shaderprobe::batch
