#pragma once

#include <array>
#include <optional>
#include <string>

#include "instrument/source/source.h"

namespace shaderprobe {

enum class SavingMethod : uint8_t { Skipped, Doubled };
inline constexpr std::array<std::string_view, 2> kSavingMethodNames = {"skipped", "doubled"};

/// How much of an event's GPU time would go if one part of a shader were free.
struct Saving {
  /// The first four are those of Region::Kind. A Read is a line's reads of textures and buffers.
  enum class Kind : uint8_t { Function, Inlined, Loop, Branch, Line, Read, Range };

  Kind kind = Kind::Function;
  std::string name;
  Location location;
  uint32_t last_line = 0;  ///< Of a range.
  /// Nothing if it could not be measured.
  std::optional<SavingMethod> method;
  /// Why it was not skipped.
  std::string reason;
  /// Both are shares of the event's time.
  double share = 0;
  double spread = 0;
};
inline constexpr std::array<std::string_view, 7> kSavingKindNames = {
    "function", "inlined", "loop", "branch", "line", "read", "range"};

}  // namespace shaderprobe
