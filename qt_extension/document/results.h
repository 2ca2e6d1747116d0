#pragma once

#include <QImage>

#include "instrument/trace/line_values.h"
#include "instrument/trace/loops.h"
#include "instrument/trace/player.h"
#include "qt_extension/document/chain.h"
#include "qt_extension/document/comparison.h"
#include "qt_extension/document/overlay.h"
#include "qt_extension/document/picture.h"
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
  Image,
  Chain,
  Writes,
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
  Comparison,
  Ranking,
  Thumbnails,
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

  bool runs_shaders(std::optional<uint32_t> id) const {
    return std::ranges::any_of(
        events, [&](const Event& event) { return event.id == id && event.runs_shaders(); });
  }
};

struct EventInfo {
  struct Target {
    uint32_t location;  ///< Or Session::kDepthTarget.
    std::string name;
    std::optional<Subimage> image;
  };
  /// An image that a shader reads or writes.
  struct BoundImage {
    /// As in `albedo: Bricks`.
    std::string label;
    Subimage image;
  };

  /// `state` is from Session::state.
  EventInfo(const Event& event, const Json& state);

  Event event;
  std::string state_json;
  std::vector<StateItem> items;
  std::vector<Stage> stages;
  std::vector<Target> targets;
  std::vector<BoundImage> images;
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

/// By the event that they follow. Null for one that has no picture.
using Thumbnails = std::map<uint32_t, QImage>;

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
  /// In place of the event's picture.
  Outcome<Picture> image;
  Outcome<Chain> chain;
  Outcome<Writes> writes;
  Outcome<Comparison> comparison;
  Outcome<Thumbnails> thumbnails;

  std::optional<Overlay> shown_overlay() const {
    if (overlay) return *overlay;
    return heat ? std::optional(overlay_of(heat.value)) : std::nullopt;
  }

  /// Calls `visit` with each part and its outcome.
  template <class Visit>
  void for_each(Visit visit) {
    visit(ResultKind::Frame, frame);
    visit(ResultKind::Edit, edit);
    visit(ResultKind::Image, image);
    visit(ResultKind::Chain, chain);
    visit(ResultKind::Writes, writes);
    visit(ResultKind::Event, event);
    visit(ResultKind::Picture, picture);
    visit(ResultKind::Trace, trace);
    visit(ResultKind::Heatmap, heat);
    visit(ResultKind::Overlay, overlay);
    visit(ResultKind::Profile, profile);
    visit(ResultKind::Messages, messages);
    visit(ResultKind::Findings, findings);
    visit(ResultKind::Comparison, comparison);
    visit(ResultKind::Ranking, ranking);
    visit(ResultKind::Thumbnails, thumbnails);
  }
};

}  // namespace shaderprobe::ui
