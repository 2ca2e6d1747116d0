#pragma once

// Each runs until its standard input ends. docs/scripting.md describes the protocols.

#include "replay/serve/calls.h"

namespace shaderprobe::serve {

void serve_json_rpc(cli::CommandTypes types, const ServerOptions& options);
/// Unless it `runs_programs`, no tool takes the name of a program to start.
void serve_mcp(cli::CommandTypes types, const ServerOptions& options, bool runs_programs);

}  // namespace shaderprobe::serve
