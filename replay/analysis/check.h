#pragma once

#include <map>
#include <set>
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
  /// By default all.
  std::set<Fault> kinds;
  /// Lists the findings whose values decide nothing too.
  bool lists_masked = false;
  /// Even where that takes a replay for each of many events.
  bool checks_bound_ranges = false;

  bool wants(Fault fault) const { return kinds.empty() || kinds.contains(fault); }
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
  FaultRule rule = FaultRule::Plain;
  /// What is unwritten, why it is undefined, a target's format, or the two accesses of a race.
  std::string detail;
  /// See Shader::name.
  std::string shader;
  /// Its value reaches no output, store, branch or address.
  bool is_masked = false;
  /// The event that made the NaN or the infinity which this one reads.
  std::optional<uint32_t> echo_of;
  /// Of a race: the other access.
  std::string other_file;
  uint32_t other_line = 0;
  /// See FaultSite::output. With it, a bit for each of its scalars that has the fault. Not saved.
  uint32_t output = 0, components = 0;
};

struct CheckResult {
  Provenance info;
  /// By event, stage, file and line.
  std::vector<Finding> findings;
  uint32_t events = 0;  ///< How many were checked.
  /// Whether any invocation met the condition of the selection, if it has one.
  bool matched = true;
  /// The findings that are masked, whether they are listed or not.
  uint64_t masked = 0;
  /// By the name of a kind or a rule that was asked for: why it was not run, or not in full.
  std::map<std::string, std::string> not_run;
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
