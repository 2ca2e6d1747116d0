#pragma once

#include "replay/analysis/timing.h"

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
  Provenance info;
  std::vector<EventCost> events;
  std::vector<ShaderCost> shaders;
};

struct RankingRequest {
  /// By default the whole frame.
  std::optional<uint32_t> event;
  /// By default all.
  std::vector<Stage> stages;
  uint32_t repeats = kDefaultRepeats;
};

/// Counts the draws and dispatches in one run where it can.
Ranking run(Target& target, const RankingRequest& request);

}  // namespace shaderprobe
