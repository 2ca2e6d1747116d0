#include "qt_extension/document/document.h"

#include <nlohmann/json.hpp>

#include "qt_extension/document/results_file.h"
#include "replay/analysis/coverage.h"
#include "replay/report/trace_report.h"

namespace shaderprobe::ui {
namespace {

bool is_one_pixel(const Selection& selection) {
  const auto& pixels = selection.pixels;
  return pixels && pixels->width == 1 && pixels->height == 1 && !selection.primitive &&
         !selection.sample && !selection.layer && !selection.when && !selection.marked;
}

std::optional<uint32_t> default_event(const std::vector<Event>& events) {
  std::optional<uint32_t> draw, dispatch;
  for (const Event& event : events) {
    if (event.runs_shaders()) (event.is_draw() ? draw : dispatch) = event.id;
  }
  return draw ? draw : dispatch;
}

std::shared_ptr<TraceInfo> trace_or_explain(Session& session, const TraceRequest& request) {
  auto info = std::make_shared<TraceInfo>(trace(session, request));
  if (!info->result.trace.invocations.empty()) return info;
  info->no_match = explain_no_match(request.event, request.selection);
  if (is_one_pixel(request.selection)) {
    const Selection::Pixels& at = *request.selection.pixels;
    const std::vector<HeatmapEvent> draws = draws_at(session, request.event, at.x, at.y);
    if (!draws.empty()) info->covering_event = draws.back().id;
  }
  return info;
}

}  // namespace

Document::Document(SessionOptions options) : replayer_(std::move(options)) {
  connect(&replayer_, &Replayer::progressed, this, [this](const QString& activity) {
    if (busy()) Q_EMIT progressed(activity);
  });
  connect(&replayer_, &Replayer::finished, this, [this] {
    if (!busy()) Q_EMIT idle();
  });
}

/// `make` runs on the replayer's thread, so it must hold copies of the choices that it uses.
template <class Value, class Make>
void Document::ask(Part part, Outcome<Value>& outcome, Make make,
                   const std::function<void()>& then) {
  const auto run = [=, this, &outcome]() -> Replayer::Delivery {
    return [=, this, &outcome, value = std::shared_ptr<const Value>(make())] {
      outcome = {value};
      if (then) then();
      Q_EMIT changed(part);
    };
  };
  const auto fail = [=, this, &outcome](const std::string& problem, bool replay_failed) {
    outcome = {nullptr, problem};
    if (part <= Part::Event)
      clear(part == Part::Frame ? Part::Event : Part::Picture, Part::Profile);
    Q_EMIT changed(part);
    if (replay_failed || part == Part::Frame)
      Q_EMIT failed(QString::fromStdString(problem), replay_failed);
  };
  replayer_.submit(part, {run, fail});
  outcome = {.pending = true};
  Q_EMIT changed(part);
}

Replayer::Task Document::task(std::function<Replayer::Delivery()> run) {
  return {std::move(run), [this](const std::string& problem, bool replay_failed) {
            Q_EMIT failed(QString::fromStdString(problem), replay_failed);
          }};
}

void Document::clear(Part first, Part last, bool pending) {
  if (first <= Part::Trace && last >= Part::Trace) replayer_.drop(Part::Search);
  std::vector<Part> parts;
  results_.for_each([&](Part part, auto& outcome) {
    if (part < first || part > last) return;
    replayer_.drop(part);
    outcome = {.pending = pending};
    parts.push_back(part);
  });
  for (const Part part : parts) Q_EMIT changed(part);
}

void Document::close() {
  replayer_.cancel();
  path_.clear();
  choice_ = {.metric = choice_.metric, .heat_of_frame = choice_.heat_of_frame};
  clear(Part::Frame, Part::Ranking);
  replayer_.submit(Part::Frame, task([this] {
                     replayer_.close();
                     return [] {};
                   }));
}

void Document::open(std::filesystem::path path, Choice choice) {
  close();
  path_ = std::move(path);
  choice_ = std::move(choice);
  is_saved_ = is_saved_result(path_);
  is_saved_ ? load_saved() : ask_frame();
}

void Document::load_saved() {
  auto loaded = std::make_shared<Results>();
  ask(
      Part::Frame, results_.frame,
      [this, loaded, path = path_] {
        replayer_.close();
        return (*loaded = load_results(path)).frame.value;
      },
      [this, loaded] {
        results_ = *loaded;
        choice_ = {};
        if (results_.event) choice_ = {results_.event->event.id, {}, results_.event->stages.back()};
        if (results_.profile && !results_.profile->shaders.empty())
          choice_.stage = results_.profile->shaders.back().stage;
        if (results_.heat) {
          choice_.metric = results_.heat->map.metric;
          choice_.heat_of_frame = !results_.heat->map.about.event;
        }
        results_.for_each([this](Part part, const auto&) { Q_EMIT changed(part); });
      });
}

void Document::save(const std::filesystem::path& path) {
  if (!results_.frame) return;
  replayer_.submit(Part::File, task([this, path, results = results_] {
                     save_results(path, results);
                     return [this, path] { Q_EMIT saved(QString::fromStdString(path)); };
                   }));
}

void Document::ask_frame() {
  ask(
      Part::Frame, results_.frame,
      [this, path = path_] {
        const Session& session = replayer_.open(path);
        return std::make_shared<FrameInfo>(
            FrameInfo{path.filename(), session.device().name, session.events()});
      },
      [this] {
        if (!choice_.event) choice_.event = default_event(results_.frame->events);
        refresh({Part::Event, Part::Ranking});
      });
}

void Document::ask_event() {
  clear(Part::Picture, Part::Profile, choice_.event.has_value());
  if (!choice_.event) return;
  ask(
      Part::Event, results_.event,
      [this, id = *choice_.event] {
        Session& session = replayer_.session();
        return std::make_shared<EventInfo>(session.event(id), session.state(id));
      },
      [this] {
        settle_stage();
        refresh({Part::Picture, Part::Trace, Part::Heatmap, Part::Profile});
      });
}

void Document::settle_stage() {
  const std::vector<Stage>& stages = results_.event->stages;
  const auto has = [&](Stage stage) { return std::ranges::count(stages, stage) != 0; };
  if (const auto& selection = choice_.selection) {
    if (selection->primitive && !runs_per_primitive(choice_.stage))
      choice_.stage = has(Stage::Geometry) ? Stage::Geometry : Stage::TessControl;
    if (selection->vertex || selection->instance) choice_.stage = Stage::Vertex;
    if (selection->pixels) choice_.stage = Stage::Fragment;
    if (!selection->stages.empty()) choice_.stage = selection->stages.back();
  }
  if (!has(choice_.stage)) choice_.stage = stages.back();
}

void Document::ask_picture() {
  if (choice_.stage != Stage::Fragment && results_.event->stages.size() > 1)
    return clear(Part::Picture, Part::Picture);
  ask(Part::Picture, results_.picture, [this, id = *choice_.event, location = choice_.target] {
    std::optional<Image> image = replayer_.session().target(id, location);
    return image ? std::make_shared<Picture>(std::move(*image)) : nullptr;
  });
}

void Document::ask_trace() {
  if (!choice_.selection) return clear(Part::Trace, Part::Trace);
  ask(Part::Trace, results_.trace,
      [this, request = TraceRequest{*choice_.event, *choice_.selection}] {
        return trace_or_explain(replayer_.session(), request);
      });
}

void Document::ask_heatmap() {
  const bool has_pixels = choice_.stage == Stage::Fragment;
  // The other stages have no picture but their heatmap.
  if (has_pixels && !choice_.metric) return clear(Part::Heatmap, Part::Heatmap);
  const HeatmapRequest request{.first = has_pixels && choice_.heat_of_frame ? 0 : *choice_.event,
                               .last = *choice_.event,
                               .metric = choice_.metric.value_or(Metric::Instructions),
                               .selection = {.stages = {choice_.stage}}};
  ask(Part::Heatmap, results_.heat, [this, request] {
    return std::make_shared<HeatInfo>(heatmap(replayer_.session(), request));
  });
}

void Document::ask_profile() {
  ProfileRequest request{*choice_.event};
  if (choice_.time_selection && choice_.selection) request.selection = *choice_.selection;
  if (request.selection.stages.empty()) request.selection.stages = {choice_.stage};
  ask(Part::Profile, results_.profile, [this, request] {
    return std::make_shared<ProfileResult>(profile(replayer_.session(), request));
  });
}

void Document::refresh(Part part) {
  if (!can_replay() || !results_.frame) return;
  if (part == Part::Event) return ask_event();
  if (part == Part::Ranking) {
    return ask(part, results_.ranking,
               [this] { return std::make_shared<Ranking>(rank_frame(replayer_.session())); });
  }
  if (!results_.event) return;
  if (part == Part::Picture) ask_picture();
  if (part == Part::Trace) ask_trace();
  if (part == Part::Heatmap) ask_heatmap();
  if (part == Part::Profile) ask_profile();
}

void Document::refresh(std::initializer_list<Part> parts) {
  for (const Part part : parts) refresh(part);
}

void Document::select_event(uint32_t id) {
  if (!can_replay() || choice_.event == id) return;
  choice_.event = id;
  choice_.target.reset();
  const auto is_draw = [&](const Event& event) { return event.id == id && event.is_draw(); };
  const bool has_pixels = !results_.frame || std::ranges::any_of(results_.frame->events, is_draw);
  if (choice_.selection && !(has_pixels && is_one_pixel(*choice_.selection)))
    choice_.selection.reset();
  // A stage that was the last one's only by default is not carried over.
  if (results_.event && choice_.stage == results_.event->stages.back())
    choice_.stage = Stage::Fragment;
  refresh(Part::Event);
}

void Document::select_neighbour(bool next) {
  if (!results_.frame || !choice_.event) return;
  std::optional<uint32_t> found;
  for (const Event& event : results_.frame->events) {
    if (event.runs_shaders() &&
        (next ? event.id > *choice_.event && !found : event.id < *choice_.event))
      found = event.id;
  }
  if (found) select_event(*found);
}

void Document::select_stage(Stage stage) {
  if (!can_replay() || choice_.stage == stage) return;
  choice_.stage = stage;
  choice_.selection.reset();
  refresh({Part::Picture, Part::Trace, Part::Heatmap, Part::Profile});
}

void Document::select_target(uint32_t location) {
  choice_.target = location;
  refresh(Part::Picture);
}

void Document::select(const Selection& selection) {
  if (!can_replay()) return;
  replayer_.drop(Part::Search);
  choice_.selection = selection;
  const Stage before = choice_.stage;
  if (results_.event) settle_stage();
  refresh(Part::Trace);
  if (choice_.stage != before) refresh({Part::Picture, Part::Heatmap});
  if (choice_.stage != before || choice_.time_selection) refresh(Part::Profile);
}

void Document::select_cell(uint32_t x, uint32_t y) {
  select(selection_of(choice_.stage, {x, y, 0, x, 0}));
}

void Document::select_hottest() {
  if (!can_replay() || !results_.heat || results_.heat->statistics.covered == 0) return;
  const uint32_t x = results_.heat->statistics.hottest[0];
  const uint32_t y = results_.heat->statistics.hottest[1];
  if (results_.heat->map.about.event) return select_cell(x, y);
  replayer_.submit(
      Part::Search, task([this, x, y, id = *choice_.event]() -> Replayer::Delivery {
        const std::vector<HeatmapEvent> draws = draws_at(replayer_.session(), id, x, y);
        const auto costliest = std::ranges::max_element(draws, {}, &HeatmapEvent::total);
        return [this, x, y, event = draws.empty() ? id : costliest->id] {
          select_event(event);
          select_cell(x, y);
        };
      }));
}

void Document::set_heatmap(std::optional<Metric> metric, bool of_frame) {
  choice_.metric = metric;
  choice_.heat_of_frame = of_frame;
  refresh(Part::Heatmap);
}

void Document::set_time_selection(bool on) {
  choice_.time_selection = on;
  if (choice_.selection) refresh(Part::Profile);
}

void Document::cancel() {
  replayer_.cancel();
  results_.for_each([this](Part part, auto& outcome) {
    if (!outcome.pending) return;
    outcome = {nullptr, "cancelled"};
    Q_EMIT changed(part);
  });
  if (!busy()) Q_EMIT idle();
}

void Document::retry() {
  if (!results_.frame.problem.empty()) return open(path_, choice_);
  results_.for_each([this](Part part, const auto& outcome) {
    if (!outcome.problem.empty()) refresh(part);
  });
}

}  // namespace shaderprobe::ui
