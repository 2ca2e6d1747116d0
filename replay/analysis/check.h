#pragma once

#include "instrument/check/table.h"
#include "replay/analysis/heatmap.h"
#include "replay/analysis/invocation_id.h"

namespace shaderprobe {

/// Lavapipe ends a shader's loops by itself after 65,535 passes in all, so the default lies below.
inline constexpr uint32_t kDefaultLoopLimit = 50'000;

struct CheckRequest {
  /// By default the whole frame.
  std::optional<uint32_t> event;

  Selection selection;
  uint32_t loop_limit = kDefaultLoopLimit;
  bool may_recompute = true;
};

/// One instruction of one event that went wrong in one way.
struct Finding {
  struct Operand {
    std::string name, type, text;
    std::string json;  ///< The value, as the JSON of a trace has it.
  };

  uint32_t event = 0;
  Fault fault = Fault::Nan;
  bool is_read = false;
  std::string operation, function, file;
  uint32_t line = 0;
  std::string source;  ///< The text of the line.
  /// How often it did. For a loop, in how many invocations.
  uint64_t count = 0;
  /// Of the invocations in which it did, the one with the lowest id, and what it had the first
  /// time.
  InvocationId example;
  std::vector<Operand> operands;
  uint32_t site = 0;  ///< Tells the findings of one event and stage apart.
  /// See FaultSite::is_write.
  bool is_write = false;
};

struct CheckResult {
  Provenance info;
  /// By event, stage, file and line.
  std::vector<Finding> findings;
  uint32_t events = 0;  ///< How many were checked.
  /// Whether any invocation met the condition of the selection, if it has one.
  bool matched = true;
};

CheckResult run(Target& target, const CheckRequest& request);

/// For each cell of an event of a capture, the invocations that have a finding.
struct MaskRequest {
  /// It names an event.
  CheckRequest check;
  /// By default any.
  std::optional<Finding> finding;
  /// As the fidelity of the check's result says.
  bool recomputed = false;
};

Heatmap run(Target& target, const MaskRequest& request);

}  // namespace shaderprobe
