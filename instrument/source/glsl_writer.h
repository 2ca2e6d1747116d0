#pragma once

// SPIRV-Cross declares a `spv::Op` that clashes with SPIRV-Headers', so this interface to it uses
// nothing from our IR.

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace shaderprobe {

/// In decompiled text, kMarkStart, a number and kMarkEnd stand where the OpLine with that number
/// was reached.
inline constexpr char kMarkStart = '\x01';
inline constexpr char kMarkEnd = '\x02';

struct GlslRequest {
  std::vector<uint32_t> words;
  std::string entry;
  uint32_t execution_model = 0;
  /// Results that get a statement of their own.
  std::vector<uint32_t> separate;
  /// Ids whose names are wanted.
  std::vector<uint32_t> named;
};

struct Glsl {
  std::string text;
  std::unordered_map<uint32_t, std::string> names;
};

/// Throws what SPIRV-Cross throws.
Glsl write_glsl(GlslRequest request);

}  // namespace shaderprobe
