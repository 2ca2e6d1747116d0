#pragma once

#include <QImage>

#include "instrument/trace/line_values.h"
#include "instrument/trace/loops.h"
#include "instrument/trace/player.h"
#include "qt_extension/document/overlay.h"
#include "replay/analysis/check.h"
#include "replay/analysis/edits.h"
#include "replay/analysis/printf.h"
#include "replay/analysis/profile.h"
#include "replay/analysis/trace.h"
#include "replay/report/frame_report.h"
#include "replay/report/heatmap_report.h"

namespace shaderprobe::ui {

/// What the panel asks for, most urgent first.
enum class ResultKind : uint8_t {
  Frame,
  File,
  Edit,
  // These belong to the selected event.
  Event,
  Picture,
  Search,
  Trace,
  Heatmap,
  Overlay,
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
  /// In place of the heatmap.
  Outcome<Overlay> overlay;
  Outcome<PrintfResult> messages;
  Outcome<CheckResult> findings;
  Outcome<EditInfo> edit;

  std::optional<Overlay> shown_overlay() const {
    if (overlay) return *overlay;
    return heat ? std::optional(overlay_of(heat.value)) : std::nullopt;
  }

  /// Calls `visit` with each part and its outcome.
  template <class Visit>
  void for_each(Visit visit) {
    visit(ResultKind::Frame, frame);
    visit(ResultKind::Edit, edit);
    visit(ResultKind::Event, event);
    visit(ResultKind::Picture, picture);
    visit(ResultKind::Trace, trace);
    visit(ResultKind::Heatmap, heat);
    visit(ResultKind::Overlay, overlay);
    visit(ResultKind::Profile, profile);
    visit(ResultKind::Messages, messages);
    visit(ResultKind::Findings, findings);
    visit(ResultKind::Ranking, ranking);
  }
};

}  // namespace shaderprobe::ui
