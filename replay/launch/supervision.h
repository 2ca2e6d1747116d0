#pragma once

// The operating system's part in ending a captured program cleanly.

#include <array>
#include <csignal>

#include "replay/os/process.h"

namespace shaderprobe::launch {

/// Holds back the signals that ask us to end, and raises the one that came when it dies.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

  static bool pending();

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

/// Ends `root` and its descendants, also those that left its process group, as `timeout` does.
/// If `first` is one of them it is asked first, so that wrappers such as xvfb-run see their
/// command end and clean up after themselves.
void end_process_tree(os::Process& root, int first);

}  // namespace shaderprobe::launch
