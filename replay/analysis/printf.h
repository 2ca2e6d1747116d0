#pragma once

#include "instrument/passes/printf_pass.h"
#include "replay/analysis/invocation_id.h"

namespace shaderprobe {

struct PrintfRequest {
  /// By default the whole frame.
  std::optional<uint32_t> event;
  Selection selection;
  /// In place of the shaders' own printf calls.
  std::optional<LogPoint> point;
  /// The most messages to keep, and the most room that they may take on the GPU.
  uint32_t limit = 1'000'000;
  uint64_t max_bytes = uint64_t{256} << 20;
  bool may_recompute = true;
};

/// Where messages come from.
struct MessageOrigin {
  std::string file;
  uint32_t line = 0;
  std::optional<std::string> format;
  /// How the format and its arguments disagree.
  std::vector<std::string> mismatches;
};

struct Message {
  uint32_t event = 0;
  InvocationId id;
  uint32_t origin = 0;  ///< Index into PrintfResult::origins.
  std::string text;
};

struct PrintfResult {
  Provenance info;
  std::vector<MessageOrigin> origins;
  /// By event, stage and invocation, and then in the order in which that one printed them.
  std::vector<Message> messages;
  uint64_t dropped = 0;
  /// Whether any invocation met a selection that narrows.
  bool matched = true;
  /// If not empty, why the replay failed. The messages are those from before that.
  std::string failure;
};

PrintfResult run(Target& target, const PrintfRequest& request);

}  // namespace shaderprobe
