#pragma once

#include <atomic>
#include <cstdint>

namespace shaderprobe::layer {

/// The descriptor of the file that holds a worker's Pulse.
inline constexpr const char* kPulseVariable = "SHADERPROBE_LAYER_PULSE";

/// What a session and the layer in its worker tell each other in the middle of a call.
struct Pulse {
  /// Counts pipelines and submissions, to tell a slow replay from one that is stuck.
  std::atomic<uint32_t> beats = 0;
  /// While a plan's variants are built: how many have been started, of how many, and the latest.
  std::atomic<uint32_t> started = 0;
  std::atomic<uint32_t> total = 0;
  std::atomic<uint32_t> variant = 0;
  /// Nobody waits for the call any more.
  std::atomic<bool> abandoned = false;
};

/// The session's, or one that nobody reads.
Pulse& pulse();

}  // namespace shaderprobe::layer
