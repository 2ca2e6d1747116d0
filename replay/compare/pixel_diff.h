#pragma once

#include "replay/compare/alteration.h"
#include "replay/history/texel.h"

namespace shaderprobe {

struct PixelDiffRequest {
  /// Of the final image.
  uint32_t x = 0, y = 0;
  /// A texel_distance.
  double tolerance = 0;
};

struct PixelDiff {
  struct Link {
    EventPair events;
    std::string kind;
    /// What it left there in each capture.
    std::array<TexelValue, 2> values;
    /// Its own that the value depends on, the heaviest first.
    std::vector<Alteration> alterations;
  };

  std::array<Provenance, 2> info;
  std::array<TexelValue, 2> values;
  bool is_same = true;
  /// Backwards, from the final image. The values part in the last link.
  std::vector<Link> chain;
};

/// Follows the pixel's `why` in both captures.
PixelDiff run(Session& old, Session& now, const PixelDiffRequest& request);

}  // namespace shaderprobe
