#pragma once

#include <future>

#include "replay/compare/alteration.h"
#include "replay/history/frame_reader.h"

namespace shaderprobe {

template <class Value>
using Both = std::array<Value, 2>;

/// Two captures, which may be one session.
class FramePair {
 public:
  FramePair(Session& old, Session& now) : frames{FrameReader(old), FrameReader(now)} {}

  /// Calls `action(frame, side)` for both at once, as each has a worker of its own.
  template <class Action>
  auto both(const Action& action) {
    const bool is_shared = &frames[0].session == &frames[1].session;
    auto second = std::async(is_shared ? std::launch::deferred : std::launch::async,
                             [&] { return action(frames[1], size_t{1}); });
    auto first = action(frames[0], size_t{0});
    return std::array{std::move(first), second.get()};
  }

  Both<FrameReader> frames;
};

/// What an event writes to, in an order that is the same in another capture.
struct Written {
  std::vector<Subimage> images;
  std::vector<uint64_t> buffers;
};
/// Of a clear or a copy, only its first image.
Written written_in(FrameReader& frame, uint32_t event);

}  // namespace shaderprobe
