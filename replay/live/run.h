#pragma once

#include <deque>

#include "replay/live/event_list.h"
#include "replay/live/probed_pipelines.h"
#include "replay/live/server.h"

namespace shaderprobe::live {

/// One run of a program, in which a plan is carried out on one frame.
class Run : public ProbeHost {
 public:
  explicit Run(const LiveProgram& program);

  /// Filled in before execute().
  Plan plan;
  /// Throws if the frame does not come, or has nothing that the plan fits.
  void execute();

  // For the plan's functions.
  std::optional<ClockCalibration> calibration(Clock clock) const;
  /// Where records and tables are given their places.
  ProbeRequest& room() { return room_; }
  /// The words that records may still take.
  uint64_t words_left() const;
  layer::Words read(std::vector<layer::Range> ranges) override;

  const std::vector<Event>& events() const { return list_.events(); }
  const std::deque<ProbedEvent>& probed() const { return probed_; }
  Provenance provenance() const;

 private:
  /// How many of a submission's commands use each slot.
  using SlotUses = std::map<uint32_t, uint32_t>;

  spirv::Words code_of(const layer::ShaderUse& use) override;
  void attend(Guest& guest);
  uint64_t data_words() const;
  layer::LiveSettings welcome(Guest& guest);
  layer::Arming arm(const layer::Submission& submission);
  void arm(const SubmittedWork& submitted, const SlotUses& uses, layer::Arming& arming);
  void leave_out(const Event& event, const std::string& reason);
  void finish();

  const LiveProgram& program_;
  Guest* guest_ = nullptr;
  ProbedPipelines pipelines_{*this, plan};
  EventList list_;
  ProbeRequest room_;
  uint64_t table_words_ = 0;
  std::deque<ProbedEvent> probed_;
  /// Of all their setups, in order.
  std::vector<layer::Range> headers_;
  std::vector<std::string> warnings_;
  std::vector<Skipped> skipped_;
  std::string misfit_;
};

}  // namespace shaderprobe::live
