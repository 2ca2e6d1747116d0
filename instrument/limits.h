#pragma once

// The sizes past which input is refused. docs/limits.md says what each costs.

#include <cstdint>

namespace shaderprobe::limits {

inline constexpr uint64_t kModuleBytes = uint64_t{64} << 20;
/// These two are the SPIR-V specification's universal limits.
inline constexpr uint32_t kIdBound = 0x3FFFFF;
inline constexpr uint32_t kTypeNesting = 255;
inline constexpr uint32_t kVectorLength = 4096;
inline constexpr uint32_t kCallNesting = 1024;
/// Of a heatmap, a mask or a picture: 16,384 x 16,384.
inline constexpr uint64_t kCells = uint64_t{1} << 28;
/// Of a file that is read whole, such as a saved result.
inline constexpr uint64_t kFileBytes = uint64_t{4} << 30;
/// Above kTypeNesting, as a value of the deepest type lies within a result.
inline constexpr uint32_t kJsonNesting = 600;

}  // namespace shaderprobe::limits
