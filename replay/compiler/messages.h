// What a Compiler and its process say to each other: JSON objects in CBOR, each behind its length.
#pragma once

#include <cstring>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "instrument/compile/glsl.h"
#include "instrument/compile/opengl.h"
#include "instrument/source/glsl_writer.h"
#include "instrument/values/value_json.h"
#include "replay/os/descriptor.h"

namespace shaderprobe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GlslSource, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileError::Diagnostic, file, line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenGlNotes, version, redeclares_per_vertex, block_layouts,
                                   fetched_outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenGlStage, sources, stage, is_es, names, locations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenGlModule, words, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GlslRequest, words, entry, execution_model, separate, named)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Glsl, text, names, inlined, spread)

namespace compiler {

using Message = nlohmann::json;

/// The descriptor on which the process has the channel.
inline constexpr int kChannel = 3;

/// False if the other end is gone.
inline bool send_message(const os::Descriptor& channel, const Message& message) {
  std::string bytes(sizeof(uint64_t), '\0');
  Message::to_cbor(message, bytes);
  const uint64_t size = bytes.size();
  std::memcpy(bytes.data(), &size, sizeof size);
  return channel.send(bytes);
}

/// Nothing if the other end is gone. Calls `while_waiting` now and then.
inline std::optional<Message> receive_message(const os::Descriptor& channel,
                                              const std::function<void()>& while_waiting) {
  std::string bytes;
  for (uint64_t size = ~uint64_t{0}; bytes.size() < size;) {
    while_waiting();
    if (!channel.receive(bytes, std::chrono::milliseconds(200))) return std::nullopt;
    if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
  }
  return Message::from_cbor(bytes.substr(sizeof(uint64_t)));
}

}  // namespace compiler
}  // namespace shaderprobe
