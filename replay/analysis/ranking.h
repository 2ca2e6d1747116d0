#pragma once

#include "replay/analysis/result.h"

namespace shaderprobe {

struct StageCost {
  Stage stage = Stage::Fragment;
  uint32_t shader = 0;  ///< Index into Ranking::shaders.
  uint64_t invocations = 0;
  uint64_t instructions = 0;
};

struct EventCost {
  Event event;
  std::vector<StageCost> stages;
  uint64_t instructions = 0;
  /// The median of plain replays, in nanoseconds.
  std::optional<double> time;
};

struct ShaderCost {
  Stage stage = Stage::Fragment;
  std::string name;  ///< See Shader::name.
  std::string entry;
  std::vector<uint32_t> events;
  uint64_t invocations = 0;
  uint64_t instructions = 0;
  /// Its part of its events' time, by its part of their instructions.
  std::optional<double> time;
};

/// Costliest first: by executed instructions, which are the same on every run.
struct Ranking {
  Provenance about;
  std::vector<EventCost> events;
  std::vector<ShaderCost> shaders;
};

/// A shader's entry in a ranking, before sum_up.
ShaderCost unmeasured(Shader& shader, const layer::ShaderUse& use);
/// Gives each shader the sums of its events, and sorts both lists.
void sum_up(Ranking& ranking);

/// Counts every stage of every draw and dispatch, or only `stages`, in one replay where it can.
Ranking rank_frame(Session& session, const std::vector<Stage>& stages = {},
                   uint32_t repeats = kDefaultRepeats);

/// The same for one event.
Ranking rank_event(Session& session, uint32_t event, uint32_t repeats = kDefaultRepeats);

}  // namespace shaderprobe
