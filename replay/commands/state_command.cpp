#include <nlohmann/json.hpp>
#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/frame_report.h"

namespace shaderprobe::cli {
namespace {

struct StateCommand {
  uint32_t event = 0;
  std::optional<uint32_t> elements;
};

void declare(OptionKit& kit, StateCommand& to) {
  kit.add_capture_argument();
  kit.number("--event", "A draw or dispatch", to.event)->required();
  kit.number("--elements", "Fold arrays to this many elements (16, or 2 structs; in JSON, all)",
             to.elements, 1);
}

int execute(Context& context, const StateCommand& command) {
  Session& session = context.session();
  const Event& event = session.event(command.event);
  Json state = session.state(command.event);
  if (!context.common.json) {
    write_state_text(context.out, event, state, command.elements);
    return kSuccess;
  }
  if (command.elements) fold_constants(state, *command.elements);
  Json json = {
      {"format", kJsonFormat}, {"event", event.id}, {"kind", event.kind}, {"name", event.name}};
  json.update(state);
  context.print(json);
  return kSuccess;
}

const Registered kStateCommand(
    50,
    {.name = "state",
     .help = "Show an event's shaders, targets, fixed state, resources and constants",
     .serving = Serving::InServer,
     .result = R"({"event": "integer", "kind": "string", "name": "string", "pipeline?": "string",
      "shaders": [{"stage": "string", "name": "string", "entry": "string",
        "resources": [{"name": "string", "set": "integer", "binding": "integer",
          "writable": "boolean", "bound": ["object|null"]}],
        "constants": [{"name": "string", "kind": "string", "set?": "integer",
          "binding?": "integer", "buffer?": "string|null", "values": "object"}]}],
      "targets?": ["object"], "depth_target?": "object|null", "viewport?": "object",
      "scissor?": "object", "topology?": "string", "cull?": "string", "front_face?": "string",
      "depth?": "object", "stencil?": "object", "blend?": ["object"]})",
     .declare = declared<StateCommand>});

}  // namespace
}  // namespace shaderprobe::cli
