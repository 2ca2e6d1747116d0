#pragma once

#include "replay/cli/command.h"

namespace shaderprobe::cli {

/// In the order of the help.
CommandTypes all_commands();

/// Defining one of these is all that it takes to add a command.
struct Registered {
  /// The help lists commands by their `place`.
  Registered(int place, CommandType type);
};

}  // namespace shaderprobe::cli
