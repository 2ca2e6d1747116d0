#include "qt_extension/document/document.h"

#include "qt_extension/document/results_file.h"
#include "replay/analysis/coverage.h"
#include "replay/os/files.h"
#include "replay/report/trace_report.h"

namespace shaderprobe::ui {

Document::Document(SessionOptions options)
    : queue_(std::move(options), {.post =
                                      [this](ReplayQueue::Delivery delivery) {
                                        QMetaObject::invokeMethod(this, std::move(delivery),
                                                                  Qt::QueuedConnection);
                                      },
                                  .progressed =
                                      [this](const std::string& activity) {
                                        if (busy())
                                          Q_EMIT progressed(QString::fromStdString(activity));
                                      },
                                  .finished =
                                      [this] {
                                        if (!busy()) Q_EMIT idle();
                                      }}) {}

void Document::submit(ResultKind part, std::function<ReplayQueue::Delivery()> run,
                      std::function<void(const std::string&, bool)> fail) {
  const auto announce = [this](const std::string& problem, bool replay_failed) {
    Q_EMIT failed(QString::fromStdString(problem), replay_failed);
  };
  queue_.submit(static_cast<int>(part), {.run = std::move(run),
                                         .fail = fail ? std::move(fail) : announce,
                                         .yields = part >= ResultKind::Heatmap,
                                         .survives_cancel = part == ResultKind::File});
}

void Document::clear(ResultKind first, ResultKind last, bool pending) {
  if (first <= ResultKind::Trace && last >= ResultKind::Trace) drop(ResultKind::Search);
  std::vector<ResultKind> parts;
  results_.for_each([&](ResultKind part, auto& outcome) {
    if (part < first || part > last) return;
    drop(part);
    outcome = {.pending = pending};
    parts.push_back(part);
  });
  for (const ResultKind part : parts) Q_EMIT changed(part);
}

void Document::close() {
  queue_.cancel();
  queue_.set_replacements({});
  path_.clear();
  choice_ = {.metric = choice_.metric, .heat_of_frame = choice_.heat_of_frame};
  trail_.clear();
  clear(ResultKind::Frame, ResultKind::Thumbnails);
  submit(ResultKind::Frame, [this] {
    queue_.close();
    return [] {};
  });
}

void Document::open(std::filesystem::path path, Choice choice) {
  close();
  path_ = std::move(path);
  choice_ = std::move(choice);
  is_saved_ = is_saved_result(path_);
  is_saved_ ? load_saved() : ask_frame();
}

void Document::save(const std::filesystem::path& path) {
  if (!results_.frame) return;
  submit(ResultKind::File, [this, path, capture = is_saved_ ? "" : path_, results = results_] {
    os::check_not_input(path, capture);
    save_panel_results(path, results);
    return [this, path] { Q_EMIT saved(QString::fromStdString(path)); };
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

void Document::select_event(uint32_t id) {
  if (!can_replay()) return;
  leave_chain();
  go_to_event(id);
  if (results_.frame && !results_.frame->runs_shaders(id)) show_image(ImageChoice());
}

void Document::go_to_event(uint32_t id) {
  if (choice_.event == id) return;
  choice_.event = id;
  choice_.target.reset();
  drop_overlays();
  const auto is_draw = [&](const Event& event) { return event.id == id && event.is_draw(); };
  const bool has_pixels = !results_.frame || std::ranges::any_of(results_.frame->events, is_draw);
  if (choice_.selection && !(has_pixels && choice_.selection->is_one_pixel()))
    choice_.selection.reset();
  // A stage that was the last one's only by default is not carried over.
  if (results_.event && choice_.stage == results_.event->stages.back())
    choice_.stage = Stage::Fragment;
  refresh(ResultKind::Event);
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
  leave_chain();
  choice_.stage = stage;
  choice_.selection.reset();
  drop_overlays();
  refresh({ResultKind::Picture, ResultKind::Trace, ResultKind::Heatmap, ResultKind::Profile});
}

void Document::select_target(uint32_t location) {
  show_image(std::nullopt);
  choice_.target = location;
  refresh(ResultKind::Picture);
}

void Document::select(const Selection& selection) {
  if (!can_replay()) return;
  leave_chain();
  set_selection(selection);
}

void Document::set_selection(const std::optional<Selection>& selection) {
  drop(ResultKind::Search);
  choice_.selection = selection;
  const Stage before = choice_.stage;
  if (results_.event) settle_stage();
  refresh(ResultKind::Trace);
  if (choice_.stage != before) {
    drop_overlays();
    refresh({ResultKind::Picture, ResultKind::Heatmap});
  }
  if (choice_.stage != before || choice_.time_selection) refresh(ResultKind::Profile);
}

void Document::select_cell(uint32_t x, uint32_t y) {
  select(selection_of(choice_.stage, {x, y, 0, x, 0}));
}

void Document::select_hottest() {
  if (const auto& overlay = results_.overlay; overlay && overlay->hottest)
    return select_cell(*overlay->hottest % overlay->width, *overlay->hottest / overlay->width);
  if (!can_replay() || !results_.heat || results_.heat->statistics.covered == 0) return;
  const uint32_t x = results_.heat->statistics.hottest[0];
  const uint32_t y = results_.heat->statistics.hottest[1];
  if (results_.heat->map.info.event) return select_cell(x, y);
  submit(ResultKind::Search, [this, x, y, id = *choice_.event]() -> ReplayQueue::Delivery {
    const std::vector<HeatmapEvent> draws = draws_at(queue_.session(), id, x, y);
    const auto costliest = std::ranges::max_element(draws, {}, &HeatmapEvent::total);
    return [this, x, y, event = draws.empty() ? id : costliest->id] {
      select_event(event);
      select_cell(x, y);
    };
  });
}

void Document::set_heatmap(std::optional<Metric> metric, bool of_frame) {
  show_image(std::nullopt);
  choice_.metric = metric;
  choice_.heat_of_frame = of_frame;
  drop_overlays();
  refresh(ResultKind::Heatmap);
}

void Document::set_time_selection(bool on) {
  choice_.time_selection = on;
  if (choice_.selection) refresh(ResultKind::Profile);
}

const ShaderProfile* Document::timed_shader() const {
  if (!results_.profile || results_.profile->shaders.empty()) return nullptr;
  const std::vector<ShaderProfile>& shaders = results_.profile->shaders;
  const size_t usual = traces_rays(shaders[0].stage) ? 0 : shaders.size() - 1;
  return &shaders[std::min(choice_.timed_shader.value_or(usual), shaders.size() - 1)];
}

void Document::select_timed_shader(size_t index) {
  choice_.timed_shader = index;
  Q_EMIT changed(ResultKind::Profile);
}

void Document::drop_overlays() {
  choice_.overlay.reset();
  clear(ResultKind::Overlay, ResultKind::Overlay);
}

void Document::show_overlay(OverlayRequest request) {
  if (!can_replay()) return;
  show_image(std::nullopt);
  choice_.overlay = std::move(request);
  refresh({ResultKind::Heatmap, ResultKind::Overlay});
}

void Document::collect_messages(const PrintfRequest& request) {
  choice_.messages = request;
  refresh(ResultKind::Messages);
}

void Document::check(const CheckRequest& request) {
  choice_.check = request;
  refresh(ResultKind::Findings);
}

void Document::compare_with(std::filesystem::path earlier) {
  choice_.compared = std::move(earlier);
  refresh(ResultKind::Comparison);
}

void Document::select_finding(const Finding& finding) {
  if (!can_replay()) return;
  select_event(finding.event);
  select(finding.example.selection());
  if (results_.findings)
    show_overlay(finding_overlay({.check = *choice_.check,
                                  .finding = finding,
                                  .recomputed = results_.findings->info.fidelity.recomputed}));
}

void Document::cancel() {
  queue_.cancel();
  results_.for_each([this](ResultKind part, auto& outcome) {
    if (!outcome.pending) return;
    outcome = {nullptr, "cancelled"};
    Q_EMIT changed(part);
  });
  if (!busy()) Q_EMIT idle();
}

void Document::retry() {
  if (!results_.frame.problem.empty()) return open(path_, choice_);
  results_.for_each([this](ResultKind part, const auto& outcome) {
    if (!outcome.problem.empty()) refresh(part);
  });
}

}  // namespace shaderprobe::ui
