#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace shaderprobe {

/// What a program can tell errors apart by. `serve` reports these, so their order is fixed.
enum class ErrorCode : uint8_t {
  BadInput,
  DoesNotCompile,
  ReplayFailed,
  ShaderRefused,
  TimedOut,
  WorkerDied,
  DeviceLost,
  Cancelled
};
inline constexpr std::array<std::string_view, 8> kErrorNames = {
    "bad-input", "does-not-compile", "replay-failed", "shader-refused",
    "timed-out", "worker-died",      "device-lost",   "cancelled"};

class Error : public std::runtime_error {
 public:
  Error(const std::string& message, ErrorCode code) : std::runtime_error(message), code(code) {}

  ErrorCode code;
};

/// A file or an argument that the user has to correct.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message, ErrorCode code = ErrorCode::BadInput)
      : Error(message, code) {}
};

/// A shader cannot be taken apart. Unlike a request that does not fit it, this is never passed
/// over.
class UnreadableShader : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace shaderprobe
