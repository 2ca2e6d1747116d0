#pragma once

#include <QImage>

#include "instrument/trace/line_values.h"
#include "instrument/trace/loops.h"
#include "instrument/trace/player.h"
#include "replay/analysis/check.h"
#include "replay/analysis/edits.h"
#include "replay/analysis/printf.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/trace.h"
#include "replay/report/frame_report.h"
#include "replay/report/heatmap_report.h"
#include "replay/report/watch_report.h"

namespace shaderprobe::ui {

/// What the panel asks for, most urgent first.
enum class Part : uint8_t {
  Frame,
  File,
  Edit,
  // These belong to the selected event.
  Event,
  Picture,
  Search,
  Trace,
  Heatmap,
  Watch,
  Mask,
  Profile,
  // These stay from event to event.
  Messages,
  Findings,
  Ranking,
};

template <class Value>
struct Outcome {
  std::shared_ptr<const Value> value;
  std::string problem;  ///< Why there is no value.
  bool pending = false;

  explicit operator bool() const { return value != nullptr; }
  const Value* operator->() const { return value.get(); }
  const Value& operator*() const { return *value; }
};

struct FrameInfo {
  std::string capture, device;
  std::vector<Event> events;
};

struct EventInfo {
  struct Target {
    uint32_t location;  ///< Or Session::kDepthTarget.
    std::string name;
  };

  /// `state` is from Session::state.
  EventInfo(const Event& event, const Json& state);

  Event event;
  std::string state_json;
  std::vector<StateItem> items;
  std::vector<Stage> stages;
  std::vector<Target> targets;
};

struct Picture {
  explicit Picture(Image texels);

  Image image;
  /// Depth is stretched over the values that occur, as it is nearly white otherwise.
  QImage shown;
};

/// An invocation with the indices that make each move in it quick.
struct IndexedSteps {
  explicit IndexedSteps(const Steps& steps) : player(steps), lines(steps), loops(steps) {}

  Player player;
  LineValues lines;
  Loops loops;
};

struct TraceInfo {
  explicit TraceInfo(TraceResult traced);
  TraceInfo(const TraceInfo&) = delete;

  TraceResult result;
  /// The invocation to show at first, indexed here so that the UI thread need not.
  size_t first = 0;
  std::shared_ptr<IndexedSteps> first_steps;
  /// If nothing matched: why, and the last draw before that does shade the pixel.
  std::string no_match;
  std::optional<uint32_t> covering_event;
};

struct HeatInfo {
  explicit HeatInfo(Heatmap cells) : map(std::move(cells)), statistics(statistics_of(map)) {}

  Heatmap map;
  HeatmapStatistics statistics;
};

struct WatchInfo {
  explicit WatchInfo(Watch cells) : watch(std::move(cells)), statistics(statistics_of(watch)) {}

  Watch watch;
  WatchStatistics statistics;
};

/// What came of applying edits: the compiler's errors, or else the change.
struct EditInfo {
  std::vector<CompileError::Diagnostic> errors;
  std::string summary;
  std::shared_ptr<const Picture> before;
  uint32_t event = 0;  ///< Of the summary and the picture.
  std::vector<Replacement> replacements;
};

struct Results {
  Outcome<FrameInfo> frame;
  Outcome<EventInfo> event;
  Outcome<Picture> picture;
  Outcome<TraceInfo> trace;
  Outcome<HeatInfo> heat;
  Outcome<ProfileResult> profile;
  Outcome<Ranking> ranking;
  Outcome<WatchInfo> watch;
  Outcome<Heatmap> mask;
  Outcome<PrintfResult> messages;
  Outcome<CheckResult> findings;
  Outcome<EditInfo> edit;

  /// Calls `visit` with each part and its outcome.
  template <class Visit>
  void for_each(Visit visit) {
    visit(Part::Frame, frame);
    visit(Part::Edit, edit);
    visit(Part::Event, event);
    visit(Part::Picture, picture);
    visit(Part::Trace, trace);
    visit(Part::Heatmap, heat);
    visit(Part::Watch, watch);
    visit(Part::Mask, mask);
    visit(Part::Profile, profile);
    visit(Part::Messages, messages);
    visit(Part::Findings, findings);
    visit(Part::Ranking, ranking);
  }
};

}  // namespace shaderprobe::ui
