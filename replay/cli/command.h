#pragma once

#include "replay/cli/context.h"

namespace shaderprobe::cli {

class OptionKit;

/// Runs a command whose options have been parsed, and returns its exit status.
using Runner = std::function<int(Context&)>;

/// How `serve` and `mcp` run a command.
enum class Serving : uint8_t {
  InServer,  ///< On a capture that stays open. It prints only through its Context.
  InChild,   ///< In a process of its own, as it starts programs or handles signals.
  Never,     ///< It opens a window, or is a server itself.
};

/// All there is to a command. Its help, its JSON-RPC method, its MCP tool and its schemas come
/// from this.
struct CommandType {
  std::string_view name;
  std::string_view help;
  Serving serving;
  /// The fields that --json prints, in the notation of serve/schemas.h.
  std::string_view result;
  std::function<Runner(OptionKit&)> declare;
};

using CommandTypes = std::span<const CommandType* const>;

/// Runs what `arguments` ask for, after the program's name, and returns the exit status.
int run_command_line(CommandTypes types, const std::vector<std::string>& arguments);

}  // namespace shaderprobe::cli
