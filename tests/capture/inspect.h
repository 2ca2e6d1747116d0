#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace shaderprobe::test {

/// What RenderDoc itself finds in a capture.
struct Contents {
  int draws = 0;
  int dispatches = 0;
  int presents = 0;
  /// The CRC-32 of the first colour target after the last draw; 0 if there is no draw.
  uint32_t picture_crc = 0;

  std::string comments;
};

/// Replays the file with RenderDoc's Python module. Throws if that fails.
Contents inspect(const std::filesystem::path& capture);

}  // namespace shaderprobe::test
