#pragma once

#include <deque>

#include "replay/live/event_list.h"
#include "replay/live/probed_pipelines.h"
#include "replay/live/server.h"

namespace shaderprobe {

/// A frame of a running program. The first call that needs the frame runs the program, and ends it.
class LiveTarget : public Target {
 public:
  explicit LiveTarget(LiveProgram program);

  bool can_replay() const override { return false; }
  /// Commands and markers are numbered from 1, in the order in which they are submitted.
  const std::vector<Event>& events() override;
  Provenance probe(const ProbePlan& plan, const std::function<void(ProbedRun&)>& visit) override;
  Provenance provenance(std::optional<uint32_t> event) const override;
  std::optional<ClockCalibration> calibration(Clock clock) override;

 private:
  spirv::Words code_of(const layer::ShaderUse& use) override;
  layer::Words read_words(const std::vector<layer::Range>& ranges) override;

  void select_device(live::ConnectedDevice& connected);
  layer::LiveSettings on_connect(live::ConnectedDevice& connected);
  /// The words for records, which lie behind the tables of headers.
  uint64_t record_words() const;
  layer::Arming arm(const layer::Submission& submission);
  void arm(const live::SubmittedEvent& submitted, bool shares_slot, layer::Arming& arming);
  void finish();

  LiveProgram program_;
  const ProbePlan* plan_ = nullptr;
  live::ConnectedDevice* connected_ = nullptr;
  std::map<Clock, ClockCalibration> clocks_;
  std::optional<live::ProbedPipelines> pipelines_;
  live::EventList list_;
  std::deque<ShaderEvent> works_;
  std::optional<RecordSpace> space_;
  uint32_t table_words_ = 0;
  /// For each of the run's stages, among the tables.
  std::vector<WordRange> headers_;
  ProbedRun run_;
  Misfit misfit_;
};

}  // namespace shaderprobe
