#pragma once

// SPIRV-Cross declares a `spv::Op` that clashes with SPIRV-Headers', so this interface to it uses
// nothing from our IR.

#include <cstdint>
#include <functional>
#include <stdexcept>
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
  /// Results that have no statement: their expressions stand where they are used.
  std::vector<uint32_t> inlined;
  /// The marks of instructions that took more than one statement.
  std::vector<uint32_t> spread;
};

class DecompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws DecompileError.
Glsl write_glsl(GlslRequest request);
using GlslWriter = std::function<Glsl(GlslRequest)>;

}  // namespace shaderprobe
