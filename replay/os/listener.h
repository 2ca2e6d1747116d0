#pragma once

#include <optional>
#include <vector>

#include "replay/os/scratch.h"

namespace shaderprobe::os {

/// A Unix socket in a temporary folder that only the user can enter. Both go with this object.
class Listener {
 public:
  /// Throws std::system_error.
  Listener();
  Listener(const Listener&) = delete;

  const std::string& address() const { return address_; }
  /// Does not wait.
  std::optional<Descriptor> accept() const;
  /// Waits until someone connects, or one of `others` can be read, or `patience` has passed.
  void wait(const std::vector<int>& others, std::chrono::milliseconds timeout) const;

 private:
  ScratchFolder folder_;
  std::string address_;
  Descriptor socket_;
};

}  // namespace shaderprobe::os
