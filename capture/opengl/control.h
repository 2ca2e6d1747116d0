#pragma once

// Beneath RenderDoc's OpenGL replay, a hook answers the calls of capture/layer/control.h. Where
// those hold a shader's words, they hold a packed ShaderText. A pipeline is a program, or those of
// a program pipeline, and its free set is a storage buffer binding that they do not use.

#include "capture/layer/archive.h"
#include "capture/layer/control.h"

/// Call it before RenderDoc opens the capture. Returns 0 if RenderDoc cannot be hooked.
extern "C" __attribute__((visibility("default"))) int shaderprobe_attach();

namespace shaderprobe::opengl {

struct Located {
  std::string name;
  uint32_t location = 0;

  auto fields() { return std::tie(name, location); }
};

struct ShaderText {
  /// One for each shader object of the stage, with its strings joined.
  std::vector<std::string> sources;
  /// Of a vertex shader's inputs, or a fragment shader's outputs.
  std::vector<Located> locations;
  /// From the hook: the driver's message for the last program of RenderDoc's that did not link.
  std::string link_error;

  auto fields() { return std::tie(sources, locations, link_error); }
};

/// Another value for one scalar of a uniform, in every program that has that shader.
struct UniformOverride {
  uint64_t module = 0;
  /// Empty for a uniform that is in no block. One of an array of blocks has its index.
  std::string block;
  /// Of a scalar, a vector or a matrix, as in `lights[2].range` or `weights[3]`.
  std::string name;
  uint32_t column = 0;
  uint32_t row = 0;
  uint32_t rows = 1;
  uint32_t bytes = 4;
  uint64_t bits = 0;

  auto fields() { return std::tie(module, block, name, column, row, rows, bytes, bits); }
  bool operator==(const UniformOverride&) const = default;
};

inline layer::Words pack(const ShaderText& text) {
  layer::Encoder encoder;
  const std::vector<std::byte>& bytes = (encoder << text).bytes();
  layer::Words words((bytes.size() + 3) / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

inline ShaderText unpack(const layer::Words& words) {
  return layer::Decoder(std::as_bytes(std::span(words))).read<ShaderText>();
}

}  // namespace shaderprobe::opengl
