#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shaderprobe {

/// Whether the probes changed what the event wrote. They can: a driver may fuse or order
/// arithmetic otherwise once a value in the middle of it is recorded.
struct Fidelity {
  /// Whether targets and writable resources hold the same bytes as after a plain replay.
  bool identical = true;
  /// If they do not: whether plain replays agree with each other. Races and atomics break that.
  std::optional<bool> deterministic;
  /// Sums and products were recorded from a copy of the arithmetic, to keep the outputs identical.
  bool recomputed = false;
  uint64_t compared_bytes = 0;
  uint64_t differing_bytes = 0;
  std::vector<std::string> differing_resources;
  /// False where there is no plain run to compare with. The rest then means nothing.
  bool checked = true;
  /// Uniforms and attributes that an OpenGL driver dropped as unused, and that probes bring back.
  std::vector<std::string> uncaptured;
  /// A probed pipeline lacks state that is newer than the layer.
  bool lacks_state = false;

  void merge(const Fidelity& other);
  /// A sentence for the user, or nothing if all is well.
  std::string warning() const;
};

/// The contents of all that an event, or a frame, can write to.
struct Outputs {
  struct Resource {
    std::string name;
    size_t size;
  };
  std::vector<Resource> resources;
  std::vector<std::byte> bytes;
};

Fidelity compare(const Outputs& plain, const Outputs& probed);

}  // namespace shaderprobe
