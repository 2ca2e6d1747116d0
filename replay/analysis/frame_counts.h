#pragma once

#include "instrument/passes/profile_pass.h"
#include "instrument/profile/profile.h"
#include "replay/target/target.h"

namespace shaderprobe {

/// Counts how often each block of every shader of the frame runs.
struct FrameCountsRequest {};

struct FrameCounts {
  /// One shader of one event. A whole profile of each would hold its source each time.
  struct Counted {
    uint32_t event;
    Stage stage;
    std::string name;  ///< See Shader::name.
    std::shared_ptr<const ProfileModule> module;
    std::vector<uint64_t> counters;

    ShaderProfile profile() const {
      return ProfileBuilder(stage, module->table, counters).finish();
    }
  };

  Provenance info;
  std::vector<Counted> shaders;
};

FrameCounts run(Target& target, const FrameCountsRequest& request);

}  // namespace shaderprobe
