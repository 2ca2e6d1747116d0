#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/target/difference.h"

namespace shaderprobe {

struct PixelBox {
  uint32_t x, y;
  uint32_t width = 1, height = 1;
};

/// Whether the probed shaders did what the program's do. They may not: a driver may compile
/// `a * b + c` to one FMA, and once a probe reads `a * b` it may not, so the last bit can differ.
struct Fidelity {
  /// No compared byte differs from a plain replay's. See verdict().
  bool identical = true;
  /// If some do: whether plain replays agree with each other.
  std::optional<bool> deterministic;
  /// Sums and products were recorded from a copy of the arithmetic, to keep the outputs identical.
  bool recomputed = false;
  uint64_t compared_bytes = 0;
  uint64_t differing_bytes = 0;
  std::vector<std::string> differing_resources;
  /// False where there is no plain run to compare with. The above then mean nothing.
  bool checked = true;
  /// Uniforms and attributes that an OpenGL driver dropped as unused, and that the result shows.
  std::vector<std::string> uncaptured;
  /// A probed pipeline lacks state that is newer than the layer.
  bool lacks_state = false;
  /// One for each differing resource. A saved result may have none.
  std::vector<Difference> differences;
  /// Whether the invocations that the result shows wrote any of that, if it can be told.
  std::optional<bool> shown_differ;
  /// In order: the events whose loops the driver ended early, as it does in a plain replay too.
  std::vector<uint32_t> cut_events;

  /// Whether the outputs are the program's. Nothing if that was not compared.
  std::optional<bool> verdict() const;
  /// They differ by no more than a last bit, and not where the result looks.
  bool is_slight() const;
  void merge(const Fidelity& other);
  /// Sets `shown_differ`, for a result that shows the fragments of one event at these pixels.
  void note_shown(const std::vector<PixelBox>& boxes);
};

/// The contents of all that an event, or a frame, can write to.
struct Outputs {
  std::vector<Output> resources;
  std::vector<std::byte> bytes;
};

Fidelity compare(const Outputs& plain, const Outputs& probed);

}  // namespace shaderprobe
