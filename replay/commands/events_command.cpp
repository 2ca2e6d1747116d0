#include "replay/cli/option_kit.h"
#include "replay/commands/commands.h"
#include "replay/report/frame_report.h"

namespace shaderprobe::cli {
namespace {

struct EventsCommand {};

void declare(OptionKit& kit, EventsCommand&) {
  kit.add_capture_or_program();
}

int execute(Context& context, const EventsCommand&) {
  const Common& common = context.common;
  const std::vector<Event>& events = context.target({}).events();
  if (common.json) {
    context.print(events_to_json(events));
  } else {
    write_events_text(context.out, events);
  }
  return kSuccess;
}

const Registered kEventsCommand(40, {.name = "events",
                                     .help = "List a frame's events",
                                     .serving = Serving::InServer,
                                     .result = R"({"kind": "string", "events": ["#event"]})",
                                     .declare = declared<EventsCommand>});

}  // namespace
}  // namespace shaderprobe::cli
