#pragma once

#include <QObject>
#include "qt_extension/document/results.h"
#include "replay/queue/replay_queue.h"

namespace shaderprobe::ui {

using Pixel = std::array<uint32_t, 2>;

/// What the user has chosen to look at.
struct Choice {
  std::optional<uint32_t> event;  ///< By default the last draw.
  std::optional<Selection> selection;
  Stage stage = Stage::Fragment;
  std::optional<uint32_t> target;
  std::optional<Metric> metric;
  /// The heatmap adds up all draws to the target up to the event.
  bool heat_of_frame = false;
  /// The timings are those of the selected invocations alone.
  bool time_selection = false;
  /// Over the picture, in place of a heatmap.
  std::optional<OverlayRequest> overlay;
  /// What was last asked for, which is asked again after an edit.
  std::optional<PrintfRequest> messages;
  std::optional<CheckRequest> check;
  /// The shaders that run in place of the captured ones, one for each stage at most.
  Edits edits;
  /// Which of a saved profile's shaders is shown.
  std::optional<size_t> timed_shader;
  /// Shown in place of the event's target, with the `pixel` that is picked in it. A capture that is
  /// opened with no draw or dispatch and no overlay starts on its final image.
  std::optional<ImageChoice> image;
  std::optional<Pixel> pixel;
  /// The pixels that the chain and the list of writes are of.
  std::optional<HistoryRequest> why, history;
  /// The chain's step that is open.
  std::optional<size_t> step;
  /// An earlier capture.
  std::filesystem::path compared;
};

/// A capture or a file of saved results, the user's choices in it, and their results. A result is
/// taken away as soon as a choice outdates it.
class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(SessionOptions options = {});

  const std::filesystem::path& path() const { return path_; }
  const Choice& choice() const { return choice_; }
  const Results& results() const { return results_; }
  /// False for saved results, which take no choices.
  bool can_replay() const { return !is_saved_ && !path_.empty() && results_.frame.problem.empty(); }
  /// Null if there is no profile.
  const ShaderProfile* timed_shader() const;
  bool busy() const { return queue_.busy(); }

  void open(std::filesystem::path path, Choice choice = {});
  void close();
  void save(const std::filesystem::path& path);

  /// A pixel stays selected from one draw to the next. An event that runs no shaders shows the
  /// final image.
  void select_event(uint32_t id);
  /// The next draw or dispatch, or the one before.
  void select_neighbour(bool next);
  void select_stage(Stage stage);
  void select_target(uint32_t location);
  void select(const Selection& selection);
  /// Traces a pixel, or the invocations of a cell of another stage's heatmap.
  void select_cell(uint32_t x, uint32_t y);
  /// In a heatmap of several draws, that includes going to the costliest draw at the pixel.
  void select_hottest();
  void set_heatmap(std::optional<Metric> metric, bool of_frame);
  void set_time_selection(bool on);
  void select_timed_shader(size_t index);
  void show_overlay(OverlayRequest request);
  void collect_messages(const PrintfRequest& request);
  void check(const CheckRequest& request);
  /// Goes to its event, traces its example, and lays its mask over the picture.
  void select_finding(const Finding& finding);
  /// If they do not compile, the earlier ones stay.
  void apply(const Edits& edits);
  void compare_with(std::filesystem::path earlier);

  // In pixels.cpp.
  /// Nothing goes back to the event's target.
  void show_image(std::optional<ImageChoice> image, std::optional<Pixel> pixel = {});
  /// A click on the picture. It traces the event in its own target, and asks why in any other
  /// image.
  void pick(uint32_t x, uint32_t y);
  /// The one that is marked in the picture.
  std::optional<HistoryRequest> picked_pixel() const;
  /// Asks why, and opens the cause.
  void explain(const HistoryRequest& pixel);
  /// Null unless one is open.
  const Chain::Step* step() const;
  void open_step(size_t index, bool shows_its_image);
  bool can_go_back() const { return !trail_.empty(); }
  /// To the chain before this one.
  void go_back();
  void list_writes(HistoryRequest pixel);
  void open_write(size_t index);

  void cancel();
  /// Asks again for all that failed or was cancelled.
  void retry();

 Q_SIGNALS:
  void changed(shaderprobe::ui::ResultKind part);
  void progressed(const QString& activity);
  void idle();
  void failed(const QString& problem, bool replay_failed);
  void saved(const QString& path);

 private:
  template <class Value, class Make>
  void ask(ResultKind part, Outcome<Value>& outcome, const Make& make,
           const std::function<void()>& then = {});
  /// Without `fail`, a failure is announced.
  void submit(ResultKind part, std::function<ReplayQueue::Delivery()> run,
              std::function<void(const std::string&, bool)> fail = {});
  void drop(ResultKind part) { queue_.drop(static_cast<int>(part)); }
  void clear(ResultKind first, ResultKind last, bool pending = false);

  // These leave the image and the chain as they are.
  void go_to_event(uint32_t id);
  void set_selection(const std::optional<Selection>& selection);
  /// The user has turned to the event itself.
  void leave_chain();

  void load_saved();
  /// All that depends on the frame and its shaders.
  void refresh_frame();
  void refresh(ResultKind part);
  void refresh(std::initializer_list<ResultKind> parts);
  void ask_frame();
  void ask_image();
  void ask_chain();
  void ask_comparison();
  void ask_thumbnail(const Thumbnails& known);
  void ask_event();
  void ask_picture();
  void ask_trace();
  void ask_heatmap();
  void ask_profile();
  void ask_overlay();
  void settle_stage();
  void drop_overlays();

  std::filesystem::path path_;
  bool is_saved_ = false;
  Choice choice_;
  Results results_;
  std::vector<std::pair<Choice, std::shared_ptr<const Chain>>> trail_;
  ReplayQueue queue_;
};

}  // namespace shaderprobe::ui
