#pragma once

#include "capture/layer/live_control.h"
#include "replay/target/probe_plan.h"

namespace shaderprobe::live {

/// Gives a program's pipelines their probes as commands are recorded with them, which is before it
/// is known which events those will be, and remembers how.
class ProbedPipelines {
 public:
  ProbedPipelines(Target& target, const ProbePlan& plan) : target_(target), plan_(plan) {}

  /// The shaders that get probes. `device` tells the program's devices apart.
  std::vector<layer::Swap> add(uint32_t device, const layer::NewVariant& variant);
  /// As set_up_event, with the probes that the event's pipeline was given.
  std::vector<StageSetup> stages_of(uint32_t device, const ShaderEvent& work);
  /// How many headers a table needs for all the probed shaders of the event, asked for or not.
  uint32_t table_entries(uint32_t device, const ShaderEvent& work) const;

 private:
  struct Made {
    /// Nothing if it has no probes.
    std::optional<StageSetup> setup;
    /// Why it has none, if it should.
    std::exception_ptr problem;
  };

  std::optional<StageSetup> instrument(ShaderEvent work, uint32_t index);

  Target& target_;
  const ProbePlan& plan_;
  /// By the device and the pipeline's id, and then by shader.
  std::map<std::pair<uint32_t, uint64_t>, std::map<uint32_t, Made>> made_;
};

}  // namespace shaderprobe::live
