#pragma once

#include "replay/history/frame_reader.h"

namespace shaderprobe {

/// A store to an image or a buffer, with the invocation that made it.
struct ShaderStore {
  std::shared_ptr<const FollowedInvocation> invocation;
  /// What it stored.
  FlowNodes nodes;
};

/// An event's imageStore to the texel. Of several, the one whose value is nearest to `result`.
std::optional<ShaderStore> find_store(FrameReader& frame, uint32_t event, const Texel& texel,
                                      const TexelValue& result);

/// An event's store of a value that starts with `word`, to that byte of a buffer.
std::optional<ShaderStore> find_store(FrameReader& frame, uint32_t event, uint64_t buffer,
                                      uint64_t offset, uint32_t word);

}  // namespace shaderprobe
