#include "replay/session/in_flight.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include "capture/layer/renderdoc_labels.h"
#include "replay/target/target.h"

namespace shaderprobe {
namespace {

/// A draw or dispatch of the capture's, as the breadcrumbs saw it.
struct Submitted {
  uint64_t submission = 0;
  uint32_t ordinal = 0;
  std::string name;
  std::vector<int64_t> arguments;
};

/// The events of one command. A multi-draw has several.
struct EventSpan {
  const Event* first = nullptr;
  uint32_t last = 0;
};

struct Match {
  Submitted command;
  EventSpan events;
};

bool contains(const Json& label, std::string_view words) {
  return label.is_string() && label.get_ref<const std::string&>().find(words) != std::string::npos;
}

void collect(const Json& node, uint64_t submission, std::vector<Submitted>& found) {
  const std::string name = node.value("name", "");
  if (node.at("kind") == "label" && name.starts_with(renderdoc_labels::kFillsDiscarded)) return;
  if (node.contains("ordinal")) {
    found.push_back(
        {submission, node.at("ordinal"), name, node.value("arguments", std::vector<int64_t>())});
  }
  if (!node.contains("children")) return;
  for (const Json& child : node.at("children")) collect(child, submission, found);
}

/// The commands of the part of a replay that holds submission `wanted`. RenderDoc restores the
/// capture's resources before it starts a frame, and announces each part with a label.
std::vector<Submitted> part_around(const Json& report, uint64_t wanted) {
  std::vector<Submitted> part;
  Json label;
  for (const Json& frame : report.at("frames")) {
    // Each submission is a frame.
    const Json& submission = frame.at("children").at(0).at("children").at(0);
    const bool restores = std::ranges::any_of(submission.at("open_labels"), [](const Json& open) {
      return contains(open, renderdoc_labels::kRestoresResources);
    });
    if (restores || submission.at("last_label") != label) {
      if (submission.at("number") > wanted) break;
      part.clear();
    }
    label = submission.at("last_label");
    if (!restores) collect(submission, submission.at("number"), part);
  }
  return part;
}

std::vector<EventSpan> spans_before(const std::vector<Event>& events, uint32_t end) {
  std::vector<EventSpan> spans;
  for (const Event& event : events) {
    if (event.id >= end) break;
    const bool is_multi_draw = event.kind == "marker" && event.name.starts_with("vkCmdDraw");
    if (!spans.empty() && event.parent == spans.back().first->id) {
      if (event.is_draw()) spans.back().last = event.id;
    } else if (event.runs_shaders() || is_multi_draw) {
      spans.push_back({&event, event.id});
    }
  }
  return spans;
}

bool agree(const Event& event, const Submitted& command) {
  const std::string function = event.name.substr(0, event.name.find('('));
  // One of the two may have an extension's suffix.
  if (!function.starts_with(command.name) && !command.name.starts_with(function)) return false;
  const std::vector<int64_t>& given = command.arguments;
  if (given.size() < 3) return true;
  if (event.is_draw() && !event.is_mesh) {
    return given[0] == event.vertices && given[1] == event.instances;
  }
  return std::equal(event.groups.begin(), event.groups.end(), given.end() - 3);
}

/// Empty unless all agree.
std::vector<Match> match(const Json& report, const Json& node, const ReplayedEvents& replayed) {
  if (!node.contains("submission")) return {};
  const std::vector<Submitted> part = part_around(report, node.at("submission"));
  const Json& label = node.at("last_label");
  std::vector<EventSpan> spans;
  if (replayed.last && contains(label, renderdoc_labels::kReplayEvent)) {
    const Event* event = event_with_id(replayed.events, *replayed.last);
    if (event != nullptr) spans = {{event, event->id}};
  } else if (replayed.last && contains(label, renderdoc_labels::kReplayBeforeEvent)) {
    spans = spans_before(replayed.events, *replayed.last);
  } else if (label.is_null()) {
    spans = spans_before(replayed.events, ~0U);
    // RenderDoc may have waited for the command that hangs before it submitted the rest.
    spans.resize(std::min(spans.size(), part.size()));
  }
  if (spans.size() != part.size()) return {};
  std::vector<Match> matches;
  for (size_t i = 0; i < part.size(); ++i) {
    // The numbers of all later events depend on that count.
    if (replayed.from_dry_run && part[i].name.find("IndirectCount") != std::string::npos) break;
    if (!agree(*spans[i].first, part[i])) return {};
    matches.push_back({part[i], spans[i]});
  }
  return matches;
}

/// The first and last event of a node that is in flight.
std::optional<std::pair<uint32_t, uint32_t>> events_of(const Json& node,
                                                       const std::vector<Match>& matches) {
  if (matches.empty() || (!node.contains("ordinal") && !node.contains("ordinals"))) return {};
  const auto find = [&](size_t end) {
    const uint32_t ordinal = node.contains("ordinal") ? node["ordinal"] : node["ordinals"][end];
    return std::ranges::find_if(matches, [&](const Match& one) {
      return one.command.submission == node.at("submission") && one.command.ordinal == ordinal;
    });
  };
  const auto first = find(0);
  const auto last = find(1);
  if (first == matches.end() || last == matches.end()) return {};
  return std::pair(first->events.first->id, last->events.last);
}

std::string describe(const Json& report, const Json& node, const ReplayedEvents& replayed) {
  const std::vector<std::string> path = node.at("path");
  std::string text = node.at("kind") == "pass" ? "a render pass" : path.back();
  if (const auto ids = events_of(node, match(report, node, replayed))) {
    const std::string events = ids->first == ids->second
                                   ? fmt::format("event {}", ids->first)
                                   : fmt::format("events {} to {}", ids->first, ids->second);
    text = node.contains("ordinal") ? events + ", " + text : text + " with " + events;
  }
  const auto label = std::find_if(path.rbegin() + 1, path.rend(), [](const std::string& title) {
    return title.starts_with("label ");
  });
  return label != path.rend() ? text + ", in " + *label : text;
}

}  // namespace

std::string describe_in_flight(const Json& report, const ReplayedEvents& replayed) {
  const Json& nodes = report.at("in_flight");
  if (nodes.empty()) return {};
  std::string first = describe(report, nodes.front(), replayed);
  if (nodes.size() == 1) return first;
  return fmt::format("{} commands, from {} to {}", nodes.size(), first,
                     describe(report, nodes.back(), replayed));
}

}  // namespace shaderprobe
