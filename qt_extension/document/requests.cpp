// How the document asks the queue for each part.

#include <nlohmann/json.hpp>

#include "qt_extension/document/document.h"
#include "qt_extension/document/event_groups.h"
#include "qt_extension/document/results_file.h"
#include "replay/analysis/coverage.h"
#include "replay/history/annotations.h"
#include "replay/report/change_report.h"

namespace shaderprobe::ui {
namespace {

std::optional<uint32_t> default_event(const std::vector<Event>& events) {
  std::optional<uint32_t> draw, dispatch;
  for (const Event& event : events) {
    if (event.runs_shaders()) (event.is_draw() ? draw : dispatch) = event.id;
  }
  return draw ? draw : dispatch;
}

/// Null for the final image of a frame that has none.
std::shared_ptr<Picture> picture_of(Session& session, const ImageChoice& choice) {
  const bool is_final = choice == ImageChoice();
  if (is_final && !find_final_image(session)) return nullptr;
  const Subimage chosen = choose_image(session, choice);
  const Resource& resource = session.resources().at(chosen.resource);
  std::optional<Image> image = session.image(last_event(session, choice), chosen);
  if (image) return std::make_shared<Picture>(std::move(*image), Picture::Origin(resource, chosen));
  if (is_final) return nullptr;
  throw InputError(resource.name + " has the format " + resource.format + ", which cannot be read");
}

QImage thumbnail_after(Session& session, uint32_t event) {
  const std::optional<Subimage> written = find_written_image(session, event);
  const std::optional<Image> image = written ? session.image(event, *written) : std::nullopt;
  return image ? thumbnail_of(*image) : QImage();
}

std::shared_ptr<TraceInfo> trace_or_explain(Session& session, const TraceRequest& request) {
  TraceResult result = run(session, request);
  annotate(session, request, result.trace);
  auto info = std::make_shared<TraceInfo>(std::move(result));
  if (!info->result.trace.invocations.empty()) return info;
  info->no_match = explain_no_match(request.event, request.selection);
  if (request.selection.is_one_pixel()) {
    const Selection::Pixels& at = *request.selection.pixels;
    const std::vector<HeatmapEvent> draws = draws_at(session, request.event, at.x, at.y);
    if (!draws.empty()) info->covering_event = draws.back().id;
  }
  return info;
}

std::shared_ptr<EditInfo> try_edits(Session& session, const Edits& edits,
                                    std::optional<uint32_t> event) {
  auto info = std::make_shared<EditInfo>();
  std::optional<Change> change;
  try {
    if (edits.empty() || !event) {
      apply_edits(session, edits);
    } else {
      change = measure_change(session, event, edits);
    }
  } catch (const CompileError& error) {
    info->errors = error.diagnostics;
    if (info->errors.empty()) throw;
    return info;
  }
  info->replacements = session.replacements();
  if (!change) return info;
  info->summary = change_line(*change);
  info->event = *event;
  if (change->before.picture)
    info->before = std::make_shared<Picture>(std::move(*change->before.picture));
  return info;
}

}  // namespace

/// `make` runs on the queue's thread, so it must hold copies of the choices that it uses.
template <class Value, class Make>
void Document::ask(ResultKind part, Outcome<Value>& outcome, const Make& make,
                   const std::function<void()>& then) {
  const auto work = [=, this, &outcome]() -> ReplayQueue::Delivery {
    return [=, this, &outcome, value = std::shared_ptr<const Value>(make())] {
      outcome = {value};
      if (then) then();
      Q_EMIT changed(part);
    };
  };
  const auto fail = [=, this, &outcome](const std::string& problem, bool replay_failed) {
    outcome = {nullptr, problem};
    if (part == ResultKind::Frame || part == ResultKind::Event)
      clear(part == ResultKind::Frame ? ResultKind::Event : ResultKind::Picture,
            ResultKind::Profile);
    Q_EMIT changed(part);
    if (replay_failed || part == ResultKind::Frame)
      Q_EMIT failed(QString::fromStdString(problem), replay_failed);
  };
  submit(part, work, fail);
  outcome = {.pending = true};
  Q_EMIT changed(part);
}

void Document::load_saved() {
  auto loaded = std::make_shared<Results>();
  ask(
      ResultKind::Frame, results_.frame,
      [this, loaded, path = path_] {
        queue_.close();
        return (*loaded = load_panel_results(path)).frame.value;
      },
      [this, loaded] {
        results_ = *loaded;
        choice_ = {};
        if (results_.event) choice_ = {results_.event->event.id, {}, results_.event->stages.back()};
        if (const ShaderProfile* timed = timed_shader()) choice_.stage = timed->stage;
        if (results_.chain && !results_.chain->steps.empty()) choice_.step = 0;
        if (results_.overlay) choice_.stage = results_.overlay->stage;
        if (results_.heat) {
          choice_.metric = results_.heat->map.metric;
          choice_.heat_of_frame = !results_.heat->map.info.event;
        }
        results_.for_each([this](ResultKind part, const auto&) { Q_EMIT changed(part); });
      });
}

void Document::ask_frame() {
  ask(
      ResultKind::Frame, results_.frame,
      [this, path = path_] {
        Session& session = queue_.open(path);
        return std::make_shared<FrameInfo>(
            FrameInfo{path.filename(), session.device().name, session.events()});
      },
      [this] {
        if (!results_.frame->runs_shaders(choice_.event) && !choice_.metric && !choice_.overlay &&
            !choice_.image)
          choice_.image.emplace();
        if (!choice_.event) choice_.event = default_event(results_.frame->events);
        refresh_frame();
        if (!choice_.edits.empty()) apply(std::exchange(choice_.edits, {}));
      });
}

void Document::refresh_frame() {
  trail_.clear();
  refresh({ResultKind::Image, ResultKind::Chain, ResultKind::Writes, ResultKind::Event,
           ResultKind::Messages, ResultKind::Findings, ResultKind::Comparison, ResultKind::Ranking,
           ResultKind::Thumbnails});
}

void Document::ask_image() {
  ask(
      ResultKind::Image, results_.image,
      [this, image = *choice_.image] { return picture_of(queue_.session(), image); },
      [this] {
        if (!results_.image) choice_.image.reset();
      });
}

void Document::ask_chain() {
  const HistoryRequest& pixel = *choice_.why;
  const WhyRequest request{pixel.image, {.pixels = Selection::Pixels{pixel.x, pixel.y}}};
  choice_.step.reset();
  ask(
      ResultKind::Chain, results_.chain,
      [this, request] { return std::make_shared<Chain>(chain_for(queue_.session(), request)); },
      [this] {
        if (!results_.chain->steps.empty()) open_step(0, false);
      });
}

void Document::ask_comparison() {
  ask(ResultKind::Comparison, results_.comparison, [this, path = choice_.compared] {
    Session earlier(path, queue_.options());
    return std::make_shared<Comparison>(run(earlier, queue_.session(), DiffRequest{}));
  });
}

/// One at a time, so that a click loses no more than one.
void Document::ask_thumbnail(const Thumbnails& known) {
  const std::vector<uint32_t> events = pictured_events(results_.frame->events);
  if (known.size() >= events.size()) return;
  submit(ResultKind::Thumbnails, [this, known, event = events[known.size()]] {
    const auto more = std::make_shared<Thumbnails>(known);
    (*more)[event] = thumbnail_after(queue_.session(), event);
    return [this, more] {
      results_.thumbnails = {more};
      ask_thumbnail(*more);
      Q_EMIT changed(ResultKind::Thumbnails);
    };
  });
}

void Document::ask_event() {
  clear(ResultKind::Picture, ResultKind::Profile, choice_.event.has_value());
  if (!choice_.event) return;
  ask(
      ResultKind::Event, results_.event,
      [this, id = *choice_.event] {
        Session& session = queue_.session();
        return std::make_shared<EventInfo>(session.event(id), session.state(id));
      },
      [this] {
        settle_stage();
        refresh({ResultKind::Picture, ResultKind::Trace, ResultKind::Heatmap, ResultKind::Overlay,
                 ResultKind::Profile});
      });
}

void Document::ask_picture() {
  if (choice_.stage != Stage::Fragment && results_.event->stages.size() > 1)
    return clear(ResultKind::Picture, ResultKind::Picture);
  const std::vector<EventInfo::Target>& targets = results_.event->targets;
  const auto target =
      choice_.target ? std::ranges::find(targets, *choice_.target, &EventInfo::Target::location)
                     : targets.begin();
  ask(ResultKind::Picture, results_.picture,
      [this, id = *choice_.event, location = choice_.target,
       view = target != targets.end() ? target->image : std::nullopt] {
        Session& session = queue_.session();
        std::optional<Picture::Origin> origin;
        if (view && session.resources().contains(view->resource))
          origin.emplace(session.resources().at(view->resource), *view);
        std::optional<Image> image = session.target(id, location);
        return image ? std::make_shared<Picture>(std::move(*image), origin) : nullptr;
      });
}

void Document::ask_trace() {
  if (!choice_.selection) return clear(ResultKind::Trace, ResultKind::Trace);
  ask(ResultKind::Trace, results_.trace,
      [this, request = TraceRequest{*choice_.event, *choice_.selection}] {
        return trace_or_explain(queue_.session(), request);
      });
}

void Document::ask_heatmap() {
  const bool has_pixels = choice_.stage == Stage::Fragment;
  // The other stages have no picture but their heatmap.
  if ((has_pixels && !choice_.metric) || choice_.overlay)
    return clear(ResultKind::Heatmap, ResultKind::Heatmap);
  const HeatmapRequest request{.first = has_pixels && choice_.heat_of_frame ? 0 : *choice_.event,
                               .last = *choice_.event,
                               .metric = choice_.metric.value_or(Metric::Instructions),
                               .selection = {.stages = {choice_.stage}}};
  ask(ResultKind::Heatmap, results_.heat,
      [this, request] { return std::make_shared<HeatInfo>(run(queue_.session(), request)); });
}

void Document::ask_profile() {
  ProfileRequest request{.event = *choice_.event, .only_telling_ticks = true};
  if (choice_.time_selection && choice_.selection) request.selection = *choice_.selection;
  if (request.selection.stages.empty()) request.selection.stages = {choice_.stage};
  ask(ResultKind::Profile, results_.profile,
      [this, request] { return std::make_shared<ProfileResult>(run(queue_.session(), request)); });
}

void Document::refresh(ResultKind part) {
  if (!can_replay() || !results_.frame) return;
  if (part == ResultKind::Event) return ask_event();
  if (part == ResultKind::Image && choice_.image) ask_image();
  if (part == ResultKind::Chain && choice_.why) ask_chain();
  if (part == ResultKind::Comparison && !choice_.compared.empty()) ask_comparison();
  if (part == ResultKind::Thumbnails) ask_thumbnail({});
  if (part == ResultKind::Writes && choice_.history) {
    ask(part, results_.writes, [this, request = *choice_.history] {
      return std::make_shared<Writes>(writes_for(queue_.session(), request));
    });
  }
  if (part == ResultKind::Ranking) {
    return ask(part, results_.ranking, [this] {
      return std::make_shared<Ranking>(run(queue_.session(), RankingRequest{}));
    });
  }
  if (part == ResultKind::Messages && choice_.messages) {
    ask(part, results_.messages, [this, request = *choice_.messages] {
      return std::make_shared<PrintfResult>(run(queue_.session(), request));
    });
  }
  if (part == ResultKind::Findings && choice_.check) {
    ask(part, results_.findings, [this, request = *choice_.check] {
      return std::make_shared<CheckResult>(run(queue_.session(), request));
    });
  }
  if (!results_.event) return;
  if (part == ResultKind::Overlay) ask_overlay();
  if (part == ResultKind::Picture) ask_picture();
  if (part == ResultKind::Trace) ask_trace();
  if (part == ResultKind::Heatmap) ask_heatmap();
  if (part == ResultKind::Profile) ask_profile();
}

void Document::refresh(std::initializer_list<ResultKind> parts) {
  for (const ResultKind part : parts) refresh(part);
}

void Document::ask_overlay() {
  if (!choice_.overlay) return clear(ResultKind::Overlay, ResultKind::Overlay);
  ask(ResultKind::Overlay, results_.overlay,
      [this, make = choice_.overlay->run, event = *choice_.event, stage = choice_.stage] {
        return std::make_shared<Overlay>(make(queue_.session(), event, stage));
      });
}

void Document::apply(const Edits& edits) {
  if (!can_replay()) return;
  ask(
      ResultKind::Edit, results_.edit,
      [this, edits, event = choice_.event] { return try_edits(queue_.session(), edits, event); },
      [this, edits] {
        if (!results_.edit->errors.empty()) return;
        choice_.edits = edits;
        if (choice_.overlay && !choice_.overlay->outlasts_edits) choice_.overlay.reset();
        queue_.set_replacements(results_.edit->replacements);
        // A new chain would take the user away from the event that is being edited.
        if (results_.chain) {
          choice_.why.reset();
          choice_.step.reset();
          clear(ResultKind::Chain, ResultKind::Chain);
          show_image(std::nullopt);
        }
        refresh_frame();
      });
}

}  // namespace shaderprobe::ui
