#include <nlohmann/json.hpp>
#include <sstream>

#include "instrument/trace/line_values.h"
#include "instrument/trace/loops.h"
#include "instrument/trace/player.h"
#include "instrument/trace/trace_json.h"
#include "replay/batch/judge.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"
#include "replay/report/frame_report.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/printf_report.h"
#include "replay/report/profile_report.h"
#include "replay/report/read_results.h"
#include "replay/report/trace_report.h"
#include "replay/session/matching.h"
#include "replay/session/replies.h"
#include "replay/target/layer_reply.h"
#include "tests/fuzz/readers.h"

namespace shaderprobe::fuzz {
namespace {

void step_through(const Steps& steps) {
  Player player(steps);
  const Loops loops(steps);
  const LineValues lines(steps);
  for (int moves = 0; moves < 64 && (moves == 0 || player.step_into()); ++moves) {
    for (size_t frame = 0; frame < std::min<size_t>(player.call_stack().size(), 3); ++frame) {
      for (const Player::VariableState& state : player.variables(frame))
        to_text(steps.table().types, state.value);
    }
    lines.at(player.location(), player.position());
    if (const Loops::Loop* loop = loops.at(player.location(), player.position())) {
      for (const uint32_t variable : loops.variables_of(*loop))
        loops.last_write(*loop, 0, variable);
    }
  }
  player.step_out(Player::Direction::Backwards);
  player.step_over(Player::Direction::Backwards);
}

void use_saved(const Json& json) {
  std::ostringstream out;
  if (json.contains("functions")) {
    const ProfileResult profile = profile_from_json(json);
    write_profile_text(out, profile, {.annotate = true});
    write_folded_stacks(out, profile);
    dump(profile_to_json(profile));
  } else if (json.contains("cells")) {
    const Heatmap map = heatmap_from_json(json, json["cells"]);
    write_heatmap_text(out, map);
    dump(heatmap_to_json(map));
  } else if (json.contains("messages")) {
    write_messages_text(out, messages_from_json(json));
  } else if (json.contains("status")) {
    batch::Record record = batch::record_from_json(json);
    const batch::Record before = batch::record_from_json(json.value("before", json));
    batch::judge({record, &before},
                 {.has_baseline = true, .gates_pictures = true, .gates_time = true});
    dump(batch::record_to_json(record));
  } else if (json.contains("findings")) {
    const CheckResult result = check_from_json(json);
    write_check_text(out, result, "shaderprobe trace");
    dump(check_to_json(result));
  } else {
    write_events_text(out, events_from_json(json));
    dump(ranking_to_json(ranking_from_json(json)));
  }
}

void use_reply(const Json& result, std::span<const std::byte> bulk) {
  std::ostringstream out;
  if (result.contains("packing")) {
    if (const std::optional<Image> image = image_in(result, bulk)) image->text(0, 0);
  } else if (result.is_object()) {
    write_state_text(out, {}, result);
  } else if (result.is_array() && !result.empty() && result[0].contains("bytes")) {
    outputs_in(result, bulk.size());
  } else {
    write_events_text(out, events_in(result));
  }
}

void use_layer_reply(char call, std::span<const std::byte> bytes) {
  if (call == 'D') return void(layer_result<layer::DeviceReport>(bytes));
  if (call == 'W') return void(layer_result<layer::Words>(bytes));
  const auto report = layer_result<layer::ReplayReport>(bytes);
  const Event draw{.id = 1, .kind = "draw", .vertices = 3, .instances = 1};
  match_frame({draw, {.id = 2, .kind = "dispatch"}}, report);
  for (const layer::ShaderUse& use : match_event(draw, report).pipeline.shaders) name_of(use.stage);
}

}  // namespace

void use_trace(const Trace& trace) {
  std::ostringstream out;
  write_trace_text(out, {{}, trace});
  write_trace_json(out, TraceResult{{}, trace});
  for (const Invocation& invocation : trace.invocations) {
    step_through(invocation.steps);
    const Trace one{.invocations = {invocation}};
    write_diff_text(out, compare(trace, one));
  }
}

void read_results(std::string_view input) {
  if (input.find("\"steps\":") != std::string_view::npos) {
    Json head;
    use_trace(read_trace_json(input, &head));
    return void(provenance_from_json(head));
  }
  // As the panel and batch do.
  try {
    use_saved(parse_json(input));
  } catch (const Json::exception& error) {
    throw InputError(error.what());
  }
}

/// A line of JSON, which is also the bulk file; or a letter for a call, and the layer's reply to
/// it.
void read_worker_message(std::string_view input) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(input));
  try {
    if (const std::optional<Json> result = result_in_line(input)) return use_reply(*result, bytes);
    if (!input.empty()) use_layer_reply(input[0], bytes.subspan(1));
  } catch (const Json::exception& error) {
    throw ReplayError(error.what());
  }
}

}  // namespace shaderprobe::fuzz
