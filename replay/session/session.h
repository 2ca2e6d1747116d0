#pragma once

#include <functional>
#include <set>

#include "replay/session/dialect.h"
#include "replay/session/fidelity.h"
#include "replay/session/image.h"
#include "replay/session/probe_host.h"
#include "replay/session/probes.h"
#include "replay/session/worker.h"

namespace shaderprobe {

struct SessionOptions {
  WorkerOptions worker;
  std::vector<std::filesystem::path> source_directories;
  /// Told what each replay is for, as it starts.
  std::function<void(const std::string&)> progress;
  /// May clear capabilities, to work as on a device that lacks them.
  std::function<void(layer::Capabilities&)> restrict_device;
};

/// A shader to run in place of a captured one, in every event that uses the same module.
struct Replacement {
  Stage stage;
  std::string name;
  spirv::Words words;
  /// Events that use the captured shader. A program may have made several modules of one code.
  std::vector<uint32_t> events;
  /// If not empty, what runs where there are no probes: the same, with its loops limited.
  spirv::Words unprobed;

  bool operator==(const Replacement&) const = default;
};

/// An open capture. It keeps the worker, the shaders and their probed forms between requests, and
/// starts a new worker after a crash. Use it from one thread.
///
/// Calls throw InputError for a bad capture or event, and ReplayError if the replay fails.
class Session : public ProbeHost {
 public:
  struct Statistics {
    uint32_t replays = 0;
    uint32_t pipelines_built = 0;
  };

  explicit Session(std::filesystem::path capture, SessionOptions options = {});

  const std::filesystem::path& capture() const { return capture_; }
  Dialect& dialect() const { return *dialect_; }
  const Statistics& statistics() const { return statistics_; }
  const std::vector<Event>& events() const { return events_; }
  /// Throws InputError unless it runs shaders.
  const Event& event(uint32_t id) const;

  /// Takes the place of all earlier replacements. It outdates what work(), frame() and shader()
  /// gave.
  void replace(std::vector<Replacement> replacements);
  const std::vector<Replacement>& replacements() const { return replacements_; }

  Json state(uint32_t id);
  /// In place of a colour target's location.
  static constexpr uint32_t kDepthTarget = ~0U;
  /// A target as it is after the event: by default the first. Nothing if there is none to show.
  std::optional<Image> target(uint32_t id, std::optional<uint32_t> location = {},
                              uint32_t layer = 0);

  Work work(uint32_t id);
  /// All draws and dispatches, in order.
  const std::vector<Work>& frame();
  /// Replays the frame without probes, and gives all that it can write to. Valid until the next
  /// call.
  const Outputs& frame_outputs();

  /// By Output::resource.
  std::map<uint64_t, ResourceUse> output_uses();
  /// Splits some of frame() into groups that can each be probed in one replay.
  std::vector<std::vector<const Work*>> batches(const std::vector<const Work*>& works);
  /// Throws ShaderRefused if the driver cannot build one of the probed pipelines.
  ProbeResult probe(const ProbeRequest& request);
  layer::Words read(std::vector<layer::Range> ranges) override;
  std::optional<uint32_t> flipped_rows(const Work& work, const Shader& shader) const override {
    return dialect_->flipped_rows(work, shader);
  }
  /// Compares what the last request's replay wrote with a plain replay. Call it before any other.
  Fidelity check_fidelity(bool explain = true);
  /// Finds out whether plain replays differ too. That takes further replays, the first time.
  void explain_difference(Fidelity& fidelity);

  /// The GPU time of each of a batch's commands in a plain replay, where it can be measured. Each
  /// draw of a multi-draw gets an equal share.
  std::vector<std::optional<double>> time_plain(const std::vector<const Work*>& batch);
  /// Nothing if the device lacks the clock.
  std::optional<ClockCalibration> calibration(Clock clock);

 private:
  /// What a plain replay of an event, or of the frame, wrote.
  struct Baseline {
    uint32_t event = 0;
    bool by_address = false;
    Outputs outputs;
    std::optional<bool> deterministic;
  };

  spirv::Words code_of(const layer::ShaderUse& use) override;
  void open();
  Worker& worker();
  void send_replacements();
  /// `id` is an event, or kWholeFrame.
  layer::Report replay(uint32_t id, layer::Plan plan, const std::string& purpose);
  bool writes_by_address(const layer::Report& report);
  /// Valid until the next call. `by_address` adds every buffer that has an address.
  const Outputs& outputs(uint32_t id, bool by_address);
  layer::Report take_baseline(uint32_t id);
  Baseline& baseline_for(uint32_t id) {
    return id == kWholeFrame ? frame_baseline_ : event_baseline_;
  }

  static constexpr uint32_t kWholeFrame = ~0U;

  std::filesystem::path capture_;
  SessionOptions options_;
  std::optional<Worker> worker_;
  /// RenderDoc's name for it.
  std::string api_;
  std::unique_ptr<Dialect> dialect_;
  std::vector<Event> events_;
  Statistics statistics_;

  std::vector<Replacement> replacements_;
  bool has_replaced_ = false;
  /// Those that may have come from the replacements, and so go with them.
  std::set<uint64_t> edited_modules_;
  std::map<uint32_t, Work> works_;
  std::optional<std::vector<Work>> frame_;
  std::map<Clock, std::optional<ClockCalibration>> calibrations_;
  Baseline event_baseline_, frame_baseline_;
  Outputs outputs_;  ///< Kept, as fresh pages for each comparison would take longer than it does.
  uint32_t last_probed_ = 0;
  uint32_t last_data_start_ = 0;
  /// What the last request's replay showed, before its outputs are compared.
  Fidelity last_fidelity_;
};

}  // namespace shaderprobe
