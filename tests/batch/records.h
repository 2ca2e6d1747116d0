// Records made up for tests that need no replay.
#pragma once

#include <gmock/gmock.h>

#include "replay/batch/record.h"

namespace shaderprobe::batch {

/// A draw of one triangle to `Albedo`.
inline EventRecord made_draw(const std::string& shader, uint64_t instructions,
                             const std::string& marker = "") {
  return {.kind = "draw",
          .marker = marker,
          .target = "Albedo",
          .size = {3, 1, 0, 0},
          .instructions = instructions,
          .shaders = {{.name = shader,
                       .invocations = 1,
                       .instructions = instructions,
                       .functions = {{.name = "main",
                                      .total_instructions = instructions,
                                      .self_instructions = instructions}}}}};
}

/// One pixel of one byte, which its hash holds.
inline OutputRecord made_output(const std::string& name, char value, bool is_named = true) {
  const TexelFormat format{
      .packing = "Regular", .number = "UNorm", .components = 1, .component_bytes = 1};
  return {.output = {.name = name, .size = 1, .image = Output::Layout{format, 1, 1}},
          .hash = std::string(1, value),
          .use = ResourceUse{is_named, 1}};
}

/// Numbers the events from 1.
inline Record made_record(std::vector<EventRecord> events, std::vector<OutputRecord> outputs = {}) {
  Record record{.name = "a.rdc", .measured = Measurement{.outputs = std::move(outputs)}};
  uint32_t id = 0;
  for (EventRecord& event : events) {
    event.id = ++id;
    record.measured->instructions += event.instructions;
  }
  record.measured->events = std::move(events);
  return record;
}

}  // namespace shaderprobe::batch
