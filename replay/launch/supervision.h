#pragma once

// The operating system's part in running a program under a layer, and ending it cleanly.

#include <array>
#include <atomic>
#include <csignal>
#include <functional>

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

/// Lets a program that is nearly done finish its own output.
inline constexpr std::chrono::milliseconds kGrace{500};

/// The user's program, with its standard output sent to our standard error. It is ended on every
/// way out.
class Program {
 public:
  /// By then, `vulkan_process` holds the id of the process to end first, or 0.
  Program(os::Launch launch, const std::atomic<int>& vulkan_process);
  ~Program() { end_process_tree(process_, vulkan_process_); }

  /// Nothing while it runs.
  std::optional<os::ExitStatus> status() { return process_.wait_for({}); }
  /// Waits until `done` holds, the program ends, we are interrupted, or a non-zero `limit` passes.
  std::optional<os::ExitStatus> wait(std::chrono::milliseconds limit,
                                     const std::function<bool()>& done);

 private:
  const std::atomic<int>& vulkan_process_;
  os::Process process_;
};

}  // namespace shaderprobe::launch
