#pragma once

#include <vector>

namespace shaderprobe::hook {

/// As it loads, RenderDoc starts to take commands from anyone on the network, on the first free one
/// of eight ports. While this object lives, none of them is free, though nothing listens on them.
class NoControlPort {
 public:
  NoControlPort();
  NoControlPort(const NoControlPort&) = delete;
  /// Shuts a port that RenderDoc got all the same, because another process let go of it.
  ~NoControlPort();

 private:
  std::vector<int> held_;
  std::vector<int> listening_before_;
};

}  // namespace shaderprobe::hook
