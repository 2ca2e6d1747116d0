#pragma once

#include "replay/history/texel_write.h"

namespace shaderprobe {

struct HistoryRequest {
  /// With an event, the history ends there.
  ImageChoice image;
  uint32_t x = 0, y = 0;

  bool operator==(const HistoryRequest&) const = default;
};

struct History {
  Provenance info;
  Texel texel;
  /// In the order of events.
  std::vector<TexelWrite> writes;
};

History run(Session& session, const HistoryRequest& request);

/// The last event up to `last` that changed a depth texel, or cleared it.
std::optional<uint32_t> last_depth_write(FrameReader& frame, const Texel& texel, uint32_t last);

}  // namespace shaderprobe
