#pragma once

#include <functional>
#include <set>

#include "capture/opengl/control.h"
#include "instrument/compile/settings.h"
#include "replay/session/api_backend.h"
#include "replay/session/gpu_warmer.h"
#include "replay/session/resources.h"
#include "replay/session/worker.h"
#include "replay/target/fidelity.h"
#include "replay/target/image.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe {

struct SessionOptions {
  WorkerOptions worker;
  std::vector<std::filesystem::path> source_directories;
  /// Told what each replay is for as it starts, and of slow compiles. It may throw Cancelled.
  std::function<void(const std::string&)> progress;
  /// May clear capabilities, to work as on a device that lacks them.
  std::function<void(layer::Capabilities&)> restrict_device;
};

/// A shader to run in place of a captured one, in every event that uses the same module.
struct Replacement {
  Stage stage;
  /// Empty if it is the captured shader with other values.
  std::string name;
  /// Empty if it has only `overrides`.
  spirv::Words words;
  /// Events that use the captured shader. A program may have made several modules of one code.
  std::vector<uint32_t> events;
  /// If not empty, what runs where there are no probes: the same, with its loops limited or
  /// with the `uniforms`.
  spirv::Words unprobed;
  /// What --set gave, as typed; for Vulkan; and for OpenGL.
  std::vector<std::string> settings;
  ScalarSettings uniforms;
  std::vector<opengl::UniformOverride> overrides;

  bool operator==(const Replacement&) const = default;
};

/// An open capture. It keeps the worker, the shaders and their probed forms between requests, and
/// starts a new worker after a crash. Use it from one thread.

class Session : public Target {
 public:
  struct Statistics {
    uint32_t replays = 0;
    uint32_t pipelines_built = 0;
  };

  explicit Session(std::filesystem::path capture, SessionOptions options = {});

  const std::filesystem::path& capture() const { return capture_; }
  ApiBackend& backend() const { return *backend_; }
  const Statistics& statistics() const { return statistics_; }
  bool can_replay() const override { return true; }
  const std::vector<Event>& events() override { return events_; }
  /// Throws InputError unless it runs shaders.
  const Event& event(uint32_t id) const;

  /// Takes the place of all earlier replacements. It outdates what work(), frame() and shader()
  /// gave.
  void replace(std::vector<Replacement> replacements);
  const std::vector<Replacement>& replacements() const { return replacements_; }

  /// Valid until the next call.
  const Json& state(uint32_t id);
  /// In place of a colour target's location.
  static constexpr uint32_t kDepthTarget = ~0U;
  /// A target as it is after the event: by default the first. Nothing if there is none to show.
  std::optional<Image> target(uint32_t id, std::optional<uint32_t> location = {},
                              uint32_t layer = 0);

  const ShaderEvent& work(uint32_t id);
  /// All draws and dispatches, in order.
  const std::vector<ShaderEvent>& frame();
  /// Replays the frame without probes, and gives all that it can write to. Valid until the next
  /// call.
  const Outputs& frame_outputs();

  /// All the capture's buffers and images, by RenderDoc's id.
  const std::map<uint64_t, Resource>& resources();
  const Ending& ending();
  // As they are after any event. After 0 is as the frame finds them.
  /// Its top row comes first. Nothing if its format cannot be read.
  std::optional<Image> image(uint32_t id, const Subimage& which);
  /// Of a buffer, or of all the mips, layers and samples of an image.
  std::vector<std::byte> bytes_of(uint32_t id, uint64_t resource);
  /// Nothing if the event is no copy, blit or resolve whose arguments we know.
  std::optional<std::vector<TransferRegion>> regions(uint32_t id);
  /// Each gl_VertexIndex of a draw, in order. All ones restart a strip.
  std::vector<uint32_t> vertex_indices(uint32_t id);

  ShaderEvents known_works(EventRange events) override;
  Provenance probe(const ProbePlan& plan, const std::function<void(ProbedRun&)>& visit) override;
  Provenance provenance(std::optional<uint32_t> event) const override;
  std::optional<ClockCalibration> calibration(Clock clock) override;
  std::vector<std::optional<double>> time_plain(const ShaderEvents& works) override;
  std::vector<layer::Statistic> driver_statistics(const ShaderEvent& work) override;
  std::optional<uint32_t> flipped_rows(const ShaderEvent& work,
                                       const Shader& shader) const override {
    return backend_->flipped_rows(work, shader);
  }
  /// Splits some of frame() into groups that can each be replayed at once.
  std::vector<ShaderEvents> batches(const ShaderEvents& works);

 private:
  /// What a plain replay of an event, or of the frame, wrote.
  struct Baseline {
    uint32_t event = 0;
    bool by_address = false;
    Outputs outputs;
    std::optional<bool> deterministic;
  };

  /// The event that the latest replay ran up to, if that had no probes.
  struct Position {
    std::optional<uint32_t> event;
    /// Only from replay_plain.
    std::optional<layer::ReplayReport> report;
  };

  /// A replay failed, and this is what its record buffer held until then.
  struct ReplayLost : ReplayError {
    ReplayLost(const std::string& message, layer::Words data)
        : ReplayError(message), data(std::move(data)) {}
    layer::Words data;
  };

  spirv::Words code_of(const layer::ShaderUse& use) override;
  layer::Words read_words(const std::vector<layer::Range>& ranges) override;
  /// Those whose shaders can be read. The others are listed in `about`.
  ShaderEvents readable_works(EventRange events, Provenance& info);
  ProbedRun probe_batch(const ProbePlan& plan, ShaderEvents batch);
  void set_uniforms_in(layer::ReplayPlan& plan, const ShaderEvents& batch) const;
  /// Compares what the last replay of `id` wrote with a plain replay.
  Fidelity compare_with_plain(uint32_t id);
  void forget_replays();
  void open();
  Worker& worker();
  /// Takes back the plan of a replay that was cancelled.
  void disarm();
  void report_compiling();

  /// `id` is an event, or kWholeFrame.
  layer::ReplayReport replay(uint32_t id, layer::ReplayPlan plan, const std::string& purpose);
  /// With an empty plan, unless the latest replay was just that.
  layer::ReplayReport replay_plain(uint32_t id, const std::string& purpose);
  /// Makes any event the current one, unless it is already and no probes have run.
  void seek(uint32_t id);
  /// Before a replay that is timed.
  void warm_up(Worker& host);
  Json read_state(uint32_t id);
  bool writes_by_address(const layer::ReplayReport& report);
  /// Valid until the next call. `by_address` adds every buffer that has an address.
  const Outputs& outputs(uint32_t id, bool by_address);
  layer::ReplayReport take_baseline(uint32_t id);
  Baseline& baseline_for(uint32_t id) {
    return id == kWholeFrame ? frame_baseline_ : event_baseline_;
  }

  static constexpr uint32_t kWholeFrame = ~0U;

  std::filesystem::path capture_;
  SessionOptions options_;
  std::optional<Worker> worker_;
  bool is_armed_ = false;
  /// For progress: what the variants of the latest plan are of, and what was last said of them.
  std::vector<std::string> variant_names_;
  std::string reported_;
  /// RenderDoc's name for it.
  std::string api_;
  std::unique_ptr<ApiBackend> backend_;
  std::vector<Event> events_;
  Statistics statistics_;

  std::vector<Replacement> replacements_;
  bool has_replaced_ = false;
  /// Those that may have come from the replacements, and so go with them.
  std::set<uint64_t> edited_modules_;
  /// Of those, the ones whose probed forms need Replacement::uniforms too.
  std::map<uint64_t, ScalarSettings> set_uniforms_;
  std::optional<std::map<uint64_t, Resource>> resources_;
  std::optional<Ending> ending_;
  std::optional<std::pair<uint32_t, std::shared_ptr<const Json>>> state_;
  Position current_;
  std::map<uint32_t, ShaderEvent> works_;
  std::optional<std::vector<ShaderEvent>> frame_;
  std::map<Clock, std::optional<ClockCalibration>> calibrations_;
  GpuWarmer warmer_;
  std::optional<layer::Words> spin_shader_;
  Baseline event_baseline_, frame_baseline_;
  Outputs outputs_;  ///< Kept, as fresh pages for each comparison would take longer than it does.
};

}  // namespace shaderprobe
