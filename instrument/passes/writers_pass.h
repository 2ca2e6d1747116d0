#pragma once

#include "instrument/passes/options.h"
#include "instrument/source/source_map.h"

namespace shaderprobe {

/// The data is a Key for each writer, as far as there is room.
struct WritersPart {
  /// A texel's x, y and layer. For a buffer, a word of the value and the offset of its byte.
  std::array<uint32_t, 3> wanted{};
  uint32_t count = 0;  ///< Written by the GPU.

  /// The bytes that a value of so many words may cover, with its padding.
  static constexpr uint32_t reach_of(size_t words) {
    return static_cast<uint32_t>(words <= 4 ? 4 * words : 16 * words);
  }
  static constexpr uint32_t kRoom = 4096;
};

struct WritersModule {
  spirv::Words words;

  static std::vector<Key> decode(const StageHeader& header, const Records& records);
};

/// Lists the invocations that may make the wanted store through that variable. What a function
/// writes through a parameter counts for any variable.
WritersModule instrument_writers(const spirv::Module& module, const SourceMap& source,
                                 const ProbeOptions& probe, const spirv::Id& variable);

}  // namespace shaderprobe
