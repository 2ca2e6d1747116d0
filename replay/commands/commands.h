#pragma once

#include "replay/cli/command.h"

namespace shaderprobe::cli {

/// In the order of the help.
CommandTypes all_commands();

}  // namespace shaderprobe::cli
