#include "replay/cli/option_kit.h"
#include "replay/report/frame_report.h"

namespace shaderprobe::cli {
namespace {

struct EventsCommand {};

void declare(OptionKit& kit, EventsCommand&) {
  kit.add_capture_or_program();
}

int run(Context& context, const EventsCommand&) {
  const Common& common = context.common;
  const std::vector<Event> events =
      common.live ? list_events(live_program(common)) : context.session().events();
  if (common.json) {
    context.print(events_to_json(events));
  } else {
    write_events_text(context.out, events);
  }
  return kSuccess;
}

}  // namespace

extern const CommandType kEventsCommand{
    .name = "events",
    .help = "List a frame's events",
    .serving = Serving::InServer,
    .result = R"({"kind": "string", "events": [{"id": "integer", "kind": "string", "name": "string",
      "parent?": "integer", "vertices?": "integer|null", "instances?": "integer|null",
      "indexed?": "boolean", "target?": "string", "workgroups?": "array|null",
      "rays?": "array|null"}]})",
    .declare = declared<EventsCommand>};

}  // namespace shaderprobe::cli
