#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace shaderprobe::hook {

/// Where `frame` goes when `count` frames are captured to `path`.
inline std::filesystem::path frame_path(const std::filesystem::path& path, uint64_t frame,
                                        uint32_t count) {
  if (count == 1) return path;
  return path.parent_path() /
         (path.stem().string() + "-" + std::to_string(frame) + path.extension().string());
}

}  // namespace shaderprobe::hook
