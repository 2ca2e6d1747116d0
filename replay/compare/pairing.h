// Finds the events of one capture again in another capture of the same scene.
#pragma once

#include "replay/compare/alignment.h"
#include "replay/target/event.h"

namespace shaderprobe {

/// What an event is known by in another capture.
struct EventTraits {
  struct Shader {
    Stage stage = Stage::Fragment;
    std::string name;
    uint64_t invocations = 0;
  };

  std::string kind;
  /// The names of the markers around it, with `/` between them.
  std::string marker;
  std::string target;
  /// Vertices, instances and the first of each; or workgroups.
  std::vector<uint32_t> size;
  uint64_t instructions = 0;
  std::vector<Shader> shaders;
  /// Hashes of what it read and wrote, the most telling first. Events that share one meet first.
  std::vector<std::string> identities;
};

/// By id, as far as the list of events tells.
std::map<uint32_t, EventTraits> traits_of(const std::vector<Event>& events);

/// Those that are most alike meet first: by shaders, markers, target and size, and then by fewer of
/// those. So a draw is found again if it has moved, if its marker holds a frame number, or if its
/// shader has been edited. With `keeps_order`, alike events meet in their order, and otherwise in
/// that of their costs.
Matches pair_events(const std::vector<EventTraits>& old, const std::vector<EventTraits>& now,
                    bool keeps_order);

/// `Frame 120` as `Frame #`.
std::string without_numbers(std::string_view name);

}  // namespace shaderprobe
