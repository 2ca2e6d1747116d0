#pragma once

#include "capture/layer/live_control.h"
#include "replay/live/plan.h"

namespace shaderprobe::live {

/// Gives a program's pipelines their probes as commands are recorded with them, which is before it
/// is known which events those will be, and remembers how.
class ProbedPipelines {
 public:
  ProbedPipelines(ProbeHost& host, const Plan& plan) : host_(host), plan_(plan) {}

  /// The shaders that get probes. `device` tells the program's devices apart.
  std::vector<layer::Swap> add(uint32_t device, const layer::NewVariant& variant);

  /// Those of an event's shaders that the plan asks for and that have probes. Throws InputError if
  /// the selection does not fit the event, or the request fits none of its shaders.
  std::vector<StageSetup> probes_of(uint32_t device, const Work& work,
                                    std::vector<std::string>& warnings);

  /// How many headers a table needs for all the probed shaders of the event, asked for or not.
  uint32_t table_entries(uint32_t device, const Work& work) const;

 private:
  struct Made {
    /// Nothing if it has no probes.
    std::optional<ProbeOptions> options;
    std::string warning;
    /// Why it has none, if it should.
    std::exception_ptr problem;
  };
  /// The device, the pipeline's id, and the shader's index in it.
  using Key = std::tuple<uint32_t, uint64_t, uint32_t>;

  static Key key_of(uint32_t device, const Work& work, const layer::ShaderUse& use) {
    return {device, work.pipeline.id, work.index_of(use)};
  }
  bool is_any_stage() const;
  bool may_write_layer(const Work& work);
  layer::Words instrument(const Work& work, const layer::ShaderUse& use, Made& made);
  std::vector<Stage> stages_of(const Work& work);

  ProbeHost& host_;
  const Plan& plan_;
  std::map<Key, Made> made_;
};

}  // namespace shaderprobe::live
