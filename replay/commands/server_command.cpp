// The commands that open the others to scripts and agents.

#include <nlohmann/json.hpp>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/serve/schemas.h"
#include "replay/serve/servers.h"

namespace shaderprobe::cli {
namespace {

struct ServeCommand {
  serve::ServerOptions server;
};

struct McpCommand : ServeCommand {
  bool allows_programs = false;
};

struct SchemaCommand {
  bool closed = false;
};

void declare(OptionKit& kit, ServeCommand& to) {
  kit.number("--max-open", "The most captures that stay open (4)", to.server.max_open, 1);
  kit.add_worker_options();
  kit.then([&to, &common = kit.common] {
    Json& defaults = to.server.defaults;
    defaults = {{"timeout", common.timeout}, {"verbose", common.verbose}};
    if (!common.device.empty()) defaults["device"] = common.device;
    if (!common.renderdoc.empty()) defaults["renderdoc"] = common.renderdoc;
  });
}

void declare(OptionKit& kit, McpCommand& to) {
  declare(kit, static_cast<ServeCommand&>(to));
  kit.flag("--allow-programs", "Let tools start any program, to capture or probe it",
           to.allows_programs);
}

void declare(OptionKit& kit, SchemaCommand& to) {
  kit.flag("--closed", "Allow no fields but those of this release", to.closed);
}

int execute(Context&, const ServeCommand& command) {
  serve::serve_json_rpc(all_commands(), command.server);
  return kSuccess;
}

int execute(Context&, const McpCommand& command) {
  serve::serve_mcp(all_commands(), command.server, command.allows_programs);
  return kSuccess;
}

int execute(Context& context, const SchemaCommand& command) {
  context.print(serve::schemas_of(all_commands(), command.closed));
  return kSuccess;
}

const Registered kServeCommand(
    170, {.name = "serve",
          .help = "Take commands as JSON-RPC on standard input, and keep their captures open",
          .serving = Serving::Never,
          .declare = declared<ServeCommand>});

const Registered kMcpCommand(
    180, {.name = "mcp",
          .help = "Offer the commands to an agent, as Model Context Protocol tools",
          .serving = Serving::Never,
          .declare = declared<McpCommand>});

const Registered kSchemaCommand(
    190, {.name = "schema",
          .help = "Print JSON Schemas of each command's parameters and result",
          .serving = Serving::Never,
          .declare = declared<SchemaCommand>});

}  // namespace
}  // namespace shaderprobe::cli
