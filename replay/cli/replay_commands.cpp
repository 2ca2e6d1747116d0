#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "replay/cli/commands.h"
#include "replay/os/files.h"
#include "replay/report/change_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/report/grid_files.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/text.h"

namespace shaderprobe::cli {
namespace {

Ranking rank(const Common& common, const ProfileRequest& request) {
  if (request.selection.narrows()) throw InputError("a selection needs --event");
  if (common.live) return rank_frame(live_program(common), request.selection.stages);
  Session session(common.capture, session_options(common));
  replace_shaders(session, common, std::nullopt);
  return rank_frame(session, request.selection.stages,
                    request.clocks.empty() ? 0 : request.repeats);
}

int print_ranking(const Common& common, const ProfileCommand& command) {
  const Ranking ranking = rank(common, command.request);
  if (common.json) {
    print_json(ranking_to_json(ranking));
  } else {
    write_ranking_text(std::cout, ranking, command.text.most_rows);
  }
  tell_warnings(warnings_of(ranking.about));
  return kSuccess;
}

/// Applies --replace, and measures the event before and after.
std::optional<Change> try_replacements(Session& session, const Common& common, uint32_t event,
                                       std::optional<uint32_t> target = {}) {
  if (common.replacements.empty()) return std::nullopt;
  return measure_change(session, event, read_edits(common, event), target);
}

ProfileResult measure(const Common& common, const ProfileRequest& request,
                      std::optional<Change>& change) {
  if (common.live) return profile(live_program(common), request);
  Session session(common.capture, session_options(common));
  change = try_replacements(session, common, request.event);
  return profile(session, request);
}

Heatmap measure(const Common& common, const HeatmapCommand& command,
                std::optional<Image>& backdrop) {
  const HeatmapRequest& request = command.request;
  check_has_capture(common, command.overlay, "--overlay");
  if (common.live) return heatmap(live_program(common), request);
  Session session(common.capture, session_options(common));
  replace_shaders(session, common,
                  request.first == request.last ? std::optional(request.first) : std::nullopt);
  Heatmap map = heatmap(session, request);
  if (!command.overlay) return map;
  if (map.target) {
    backdrop = session.target(map.targets[*map.target].events.back(), {},
                              request.selection.layer.value_or(0));
  }
  if (!backdrop)
    map.about.warnings.emplace_back("there is no picture that can be shown beneath this heatmap");
  return map;
}

/// Nothing ran: that is a failure only if the user asked for certain invocations.
int report_nothing(uint32_t event, const Selection& selection) {
  tell(selection.narrows() ? explain_no_match(event, selection) : "warning: no invocation ran");
  return selection.narrows() ? kFinding : kSuccess;
}

}  // namespace

int run(const Common& common, const CaptureCommand& command) {
  CaptureRequest request = command.request;
  request.on_written = [&](const std::filesystem::path& file) {
    if (!common.json) std::cout << "Wrote " << printable(file.string()) << '\n' << std::flush;
  };
  request.on_waiting = tell;
  request.renderdoc = capturing_library(session_options(common).worker);
  const std::vector<std::filesystem::path> files = capture_program(request);
  if (common.json) print_json({{"format", kJsonFormat}, {"files", files}});
  return kSuccess;
}

int run(const Common& common, const EventsCommand&) {
  const std::vector<Event> events = common.live
                                        ? list_events(live_program(common))
                                        : Session(common.capture, session_options(common)).events();
  if (common.json) {
    print_json(events_to_json(events));
  } else {
    write_events_text(std::cout, events);
  }
  return kSuccess;
}

int run(const Common& common, const StateCommand& command) {
  Session session(common.capture, session_options(common));
  const Event& event = session.event(command.event);
  const Json state = session.state(command.event);
  if (common.json) {
    Json json = {
        {"format", kJsonFormat}, {"event", event.id}, {"kind", event.kind}, {"name", event.name}};
    json.update(state);
    print_json(json);
  } else {
    write_state_text(std::cout, event, state);
  }
  return kSuccess;
}

int run(const Common& common, const ProfileCommand& command) {
  if (!command.event) return print_ranking(common, command);
  check_outputs(common, {command.folded, command.speedscope});
  ProfileRequest request = command.request;
  request.event = *command.event;
  std::optional<Change> change;
  const ProfileResult result = measure(common, request, change);
  if (!command.folded.empty()) {
    os::write_atomically(command.folded,
                         [&](std::ostream& out) { write_folded_stacks(out, result); });
  }
  if (!command.speedscope.empty()) {
    os::write_atomically(command.speedscope, [&](std::ostream& out) {
      out << dump(profile_to_speedscope(result)) << '\n';
    });
  }
  if (common.json) {
    Json json = profile_to_json(result);
    if (change) json["change"] = change_to_json(*change);
    print_json(json);
  } else if (result.invocations() > 0 || !request.selection.narrows()) {
    write_profile_text(std::cout, result, command.text);
    if (change) std::cout << change_line(*change) << '\n';
  }
  tell_warnings(warnings_of(result.about));
  return result.invocations() == 0 ? report_nothing(request.event, request.selection) : kSuccess;
}

int run(const Common& common, const HeatmapCommand& command) {
  check_heatmap_path(command.output);
  check_outputs(common, {command.output});
  std::optional<Image> backdrop;
  const Heatmap map = measure(common, command, backdrop);
  save_heatmap(command.output, map,
               {command.range, backdrop ? &*backdrop : nullptr, command.opacity});
  if (common.json) {
    Json json = heatmap_to_json(map);
    json["output"] = command.output;
    print_json(json);
  } else {
    std::cout << "Wrote " << printable(command.output.string()) << ": ";
    write_heatmap_text(std::cout, map);
  }
  tell_warnings(warnings_of(map.about));
  const bool ran = std::ranges::any_of(map.cells, [](uint64_t cell) { return cell != 0; });
  return ran ? kSuccess : report_nothing(map.events.back().id, command.request.selection);
}

int run(const Common& common, const PictureCommand& command) {
  check_grid_path(command.output);
  check_outputs(common, {command.output});
  Session session(common.capture, session_options(common));
  const std::optional<Change> change =
      try_replacements(session, common, command.event, command.target);
  const std::optional<Image> image = session.target(command.event, command.target);
  if (!image)
    throw InputError("event " + std::to_string(command.event) +
                     " has no such target, or its format cannot be read");
  save_picture(command.output, *image);
  Json json = provenance_to_json(Provenance::of(session, command.event));
  json.update({{"target", image->name},
               {"target_format", image->format},
               {"width", image->width},
               {"height", image->height},
               {"output", command.output}});
  if (change) json["change"] = change_to_json(*change);
  if (common.json) {
    print_json(json);
  } else {
    std::cout << printable(fmt::format("Wrote {}: {}, {}x{} {}", command.output.string(),
                                       image->name, image->width, image->height, image->format))
              << '\n';
    if (change) std::cout << change_line(*change) << '\n';
  }
  return kSuccess;
}

}  // namespace shaderprobe::cli
