#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "instrument/values/value.h"

namespace shaderprobe {

/// Where the text that a result shows came from, best first.
enum class SourceOrigin : uint8_t { DebugInfo, Lines, Decompiled, Disassembly };
inline constexpr std::array<std::string_view, 4> kSourceOriginNames = {"debug-info", "lines",
                                                                       "decompiled", "disassembly"};

struct SourceFile {
  std::string name;
  /// Without line ends. Empty if the text is not known.
  std::vector<std::string> lines;
};

struct Location {
  uint32_t file = kNone;
  uint32_t line = 0;  ///< From 1.

  bool known() const { return file != kNone; }
  auto operator<=>(const Location&) const = default;
};

struct Source {
  SourceOrigin origin = SourceOrigin::Disassembly;
  std::vector<SourceFile> files;

  std::string_view file_name(Location at) const {
    return at.file < files.size() ? files[at.file].name : std::string_view();
  }
  /// Empty if it is not known.
  std::string_view text(Location at) const {
    const bool known = at.file < files.size() && at.line - 1 < files[at.file].lines.size();
    return known ? files[at.file].lines[at.line - 1] : std::string_view();
  }
};

/// A function, one inlined call of a function, or a block within either.
struct Scope {
  enum class Kind : uint8_t { Function, Inlined, Block };

  Kind kind = Kind::Function;
  std::string name;
  uint32_t parent = kNone;  ///< Comes earlier in the table. A Function has none.
  Location location;
};

inline constexpr std::array<std::string_view, 3> kScopeKindNames = {"function", "inlined", "block"};

/// The function or inlined call that `scope` is, or is a block of.
inline uint32_t frame_of(const std::vector<Scope>& scopes, uint32_t scope) {
  while (scopes[scope].kind == Scope::Kind::Block) scope = scopes[scope].parent;
  return scope;
}

}  // namespace shaderprobe
