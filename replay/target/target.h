#pragma once

#include <map>

#include "capture/layer/quirks.h"
#include "instrument/profile/calibration.h"
#include "replay/compiler/compiler.h"
#include "replay/target/event.h"
#include "replay/target/provenance.h"
#include "replay/target/shader.h"

namespace shaderprobe {

struct ProbePlan;
struct ProbedRun;

/// A frame that can be probed: a capture's Session, or a running program's LiveTarget. Every
/// analysis is a function `run(Target&, const Request&)` over this.
///
/// Calls throw InputError if a request does not fit the frame, and ReplayError if a run fails.
class Target {
 public:
  Target(const Target&) = delete;
  virtual ~Target() = default;

  /// Whether the frame can be run again. If not, an analysis has one call of probe(), and nothing
  /// is known of the device or the events until the plan's functions are called.
  virtual bool can_replay() const = 0;
  virtual const std::vector<Event>& events() = 0;
  /// The events of a range that can be probed, if that is known beforehand.
  virtual ShaderEvents known_works(EventRange) { return {}; }

  /// Carries out a plan in as few runs of the frame as it can, and hands each to `visit`. Returns
  /// what holds for them all.
  virtual Provenance probe(const ProbePlan& plan, const std::function<void(ProbedRun&)>& visit) = 0;
  /// For a result that takes no probes.
  virtual Provenance provenance(std::optional<uint32_t> event) const = 0;

  /// Nothing if the device lacks the clock.
  virtual std::optional<ClockCalibration> calibration(Clock clock) = 0;
  /// The GPU time of each event of one run, without probes, where it can be measured. Each draw of
  /// a multi-draw gets an equal share.
  virtual std::vector<std::optional<double>> time_plain(const ShaderEvents& works) {
    return std::vector<std::optional<double>>(works.size());
  }

  /// What the driver says of the event's pipeline without probes, if it says anything.
  virtual std::vector<layer::Statistic> driver_statistics(const ShaderEvent&) { return {}; }

  const layer::DeviceReport& device() const { return device_; }
  layer::Quirks quirks() const { return quirks_of(device_.caps); }
  /// Throws InputError if the event has no such stage.
  Shader& shader(const ShaderEvent& work, Stage stage);
  /// Throws UnreadableShader.
  Shader& shader(const layer::ShaderUse& use);
  /// How many are held in memory.
  size_t shader_count() const { return shaders_.size(); }
  Compiler& compiler() { return compiler_; }
  /// For StageHeader::flipped_rows. Nothing where fragments always count from the top.
  virtual std::optional<uint32_t> flipped_rows(const ShaderEvent&, const Shader&) const {
    return {};
  }

 protected:
  Target(std::vector<std::filesystem::path> source_directories, std::chrono::milliseconds timeout,
         const std::atomic<bool>* cancel)
      : compiler_(timeout, cancel), source_directories_(std::move(source_directories)) {}

  virtual spirv::Words code_of(const layer::ShaderUse& use) = 0;
  /// From the record buffer, by offsets from its start.
  virtual layer::Words read_words(const std::vector<layer::Range>& ranges) = 0;
  /// The same by offsets from `start`.
  Records read_records(const std::vector<WordRange>& ranges, uint32_t start);
  /// Any Shader of that module, and all that was made from it, is gone.
  void forget_shaders(uint64_t module);
  bool has_clock(Clock clock) const {
    return clock == Clock::Device ? device_.caps.device_clock : device_.caps.subgroup_clock;
  }

  layer::DeviceReport device_;
  Compiler compiler_;

 private:
  std::vector<std::filesystem::path> source_directories_;
  std::map<std::tuple<uint64_t, Stage, std::string>, Shader> shaders_;
  /// Why a shader cannot be read, since finding out again would be slow.
  std::map<std::tuple<uint64_t, Stage, std::string>, std::string> unreadable_;
};

/// Throws ShaderRefused if the layer knows no shader of the event.
void require_shaders(const ShaderEvent& work);

/// Null if there is none.
const Event* event_with_id(const std::vector<Event>& events, uint32_t id);

/// The event with that id, if it runs shaders. Otherwise throws InputError, which names its
/// neighbours. `whole` is what holds the events, as in "the capture".
const Event& find_event(const std::vector<Event>& events, uint32_t id, const std::string& whole);

}  // namespace shaderprobe
