#pragma once

#include "replay/history/primitives.h"

namespace shaderprobe {

struct VisibilityRequest {
  uint32_t event = 0;
};

/// How far a draw gets. What cannot be told is left out.
struct Visibility {
  Provenance info;
  std::optional<PrimitiveCounts> primitives;
  /// A fragment that would fail in several ways is counted once, the tests first.
  std::optional<uint64_t> fragments, failed_depth, failed_stencil, discarded, written;
  /// Of its first target.
  std::optional<uint64_t> changed_pixels;
  bool is_masked = false;
  bool is_blended = false;
  /// Of all its fragments.
  std::optional<PixelBox> bounds;
  /// At a few of its pixels: the draws whose depth it failed against, and those that show there in
  /// its place, before or after it.
  std::set<uint32_t> hidden_by;
};

Visibility run(Session& session, const VisibilityRequest& request);

}  // namespace shaderprobe
