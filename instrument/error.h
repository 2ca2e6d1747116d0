#pragma once

#include <stdexcept>

namespace shaderprobe {

/// A file or an argument that the user has to correct.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A shader cannot be taken apart. Unlike a request that does not fit it, this is never passed
/// over.
class UnreadableShader : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace shaderprobe
