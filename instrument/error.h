#pragma once

#include <stdexcept>

namespace shaderprobe {

/// A file or an argument that the user has to correct.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace shaderprobe
