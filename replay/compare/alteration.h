#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "instrument/stage.h"
#include "replay/target/fidelity.h"

namespace shaderprobe {

/// One thing that two captures give an event differently.
struct Alteration {
  enum class Kind : uint8_t { Constant, Shader, Texture, Buffer, State, Draw };

  Kind kind = Kind::Constant;
  std::string name;
  /// In each capture, as JSON.
  std::array<std::string, 2> values = {"null", "null"};
  std::optional<Stage> stage;
  /// Where the shader reads it, if that is known.
  std::string file;
  uint32_t line = 0;
  /// Of a shader: a unified diff of its text.
  std::string patch;

  bool operator==(const Alteration&) const = default;
};
inline constexpr std::array<std::string_view, 6> kAlterationNames = {
    "constant", "shader", "texture", "buffer", "state", "draw"};

/// The ids of one event in two captures. Nothing where a capture lacks it.
using EventPair = std::array<std::optional<uint32_t>, 2>;

/// An event that differs between two captures.
struct DifferingEvent {
  EventPair events;
  std::string kind, marker;
  /// Its last stage's. Empty for a copy or a clear.
  std::string shader;
  std::array<uint64_t, 2> instructions{};

  /// They changed nothing in the invocations that were traced, and may in others.
  std::vector<Alteration> unconfirmed;

  // Of a cause.
  /// Empty if nothing that we read has changed.
  std::vector<Alteration> alterations;
  /// The pixels of the final image that differ where it, or else what reads its results, has drawn
  /// otherwise.
  uint64_t pixels = 0;
  std::optional<PixelBox> bounds;
  /// The one of those that differs most.
  std::optional<std::array<uint32_t, 2>> example;
};

/// Whether a pattern of --ignore matches its name, or the part of that behind a dot.
bool is_ignored(const Alteration& alteration, const std::vector<std::string>& patterns);

}  // namespace shaderprobe
