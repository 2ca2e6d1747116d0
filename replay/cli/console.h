#pragma once

#include <functional>

#include "instrument/error.h"
#include "instrument/values/value_json.h"

namespace shaderprobe::cli {

enum ExitStatus : int {
  kSuccess = 0,
  kFinding = 1,
  kBadInput = 2,
  kReplayFailed = 3,
  /// A verdict was asked for, and not all could be looked at.
  kIncomplete = kReplayFailed,
};

inline int exit_status_of(ErrorCode code) {
  return code == ErrorCode::BadInput || code == ErrorCode::DoesNotCompile ? kBadInput
                                                                          : kReplayFailed;
}

/// Runs `program`, and turns what it throws into a message and an exit status.
int guarded(const std::function<int()>& program);

/// Prints a line for the user on standard error.
void print_diagnostic(const std::string& message);
void print_warnings(const std::vector<std::string>& warnings);
void print_json(const Json& json);

}  // namespace shaderprobe::cli
