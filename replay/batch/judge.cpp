#include "replay/batch/judge.h"

#include <fmt/format.h>

#include "replay/batch/causes.h"
#include "replay/batch/gates.h"

namespace shaderprobe::batch {
namespace {

void forget_counterparts(Measurement& measured) {
  for (EventRecord& event : measured.events) {
    event.before.reset();
    for (ShaderRecord& shader : event.shaders) {
      for (CodeCost& function : shader.functions) function.before.reset();
    }
  }
}

void note_counterpart(EventRecord& event, const EventRecord& old) {
  event.before = {old.id, old.instructions, old.gpu_ms};
  for (ShaderRecord& shader : event.shaders) {
    const ShaderRecord* was = old.counterpart(shader);
    for (size_t i = 0; was != nullptr && i < shader.functions.size(); ++i) {
      const auto own = std::ranges::find(was->functions, shader.functions[i].name, &CodeCost::name);
      if (own != was->functions.end()) shader.functions[i].before = own->total_instructions;
    }
  }
}

void compare_with_baseline(Judging& judging, const Comparison& comparison) {
  Measurement& now = *comparison.record.measured;
  const Measurement& old = *comparison.before->measured;
  const bool is_same_device = old.info.device == now.info.device && old.driver == now.driver;
  // On another device, every event would differ by its rounding.
  const bool has_fingerprints = is_same_device && comparison.fingerprints[0] != nullptr;
  const std::vector<Suspect> suspects =
      has_fingerprints ? find_suspects(comparison.fingerprints) : std::vector<Suspect>();
  if (has_fingerprints)
    judging.blamed = find_causes(comparison.fingerprints, suspects, comparison.record.verdict);
  const Matches matches =
      has_fingerprints ? matches_in(suspects, old, now) : match_events(old.events, now.events);
  size_t paired = 0;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) continue;
    note_counterpart(now.events[i], old.events[*matches[i]]);
    ++paired;
  }
  if (paired != now.events.size() || paired != old.events.size()) {
    judging.note(fmt::format("{} event(s) added, {} gone", now.events.size() - paired,
                             old.events.size() - paired));
  }
  if (paired == 0 && !old.events.empty()) {
    judging.fail_uncompared(
        fmt::format("none of the baseline's {} event(s) is in this capture", old.events.size()));
  }

  const std::string origin =
      fmt::format("the baseline is from {} ({})", old.info.device, old.driver);
  if (!is_same_device) judging.note(origin + ", so counts and pictures may differ");

  gate_instructions(judging, old, matches);
  gate_findings(judging, old, matches);
  gate_pictures(judging, comparison);
  if (judging.standards.gates_time) {
    is_same_device ? gate_time(judging, old, matches)
                   : judging.fail_uncompared("times cannot be compared: " + origin);
  }
}

}  // namespace

void forget_verdict(Record& record) {
  record.verdict = {};
  if (record.measured) forget_counterparts(*record.measured);
}

std::set<size_t> judge(const Comparison& comparison, const Standards& standards) {
  Record& record = comparison.record;
  const Record* before = comparison.before;
  if (standards.has_baseline) {
    record.verdict.baseline = before == nullptr  ? Verdict::Baseline::Added
                              : before->measured ? Verdict::Baseline::Compared
                                                 : Verdict::Baseline::Error;
    record.verdict.instructions_before.reset();
    if (before != nullptr && before->measured)
      record.verdict.instructions_before = before->measured->instructions;
    if (record.measured) forget_counterparts(*record.measured);
  }

  std::set<size_t> used;
  if (!record.measured) {
    // The error fails the run, and hides what the rules would have matched.
    for (size_t i = 0; i < standards.budget.size(); ++i) {
      if (standards.budget[i].matches_capture(record.name)) used.insert(i);
    }
    return used;
  }
  Judging judging(record, standards);
  if (before != nullptr) {
    before->measured
        ? compare_with_baseline(judging, comparison)
        : judging.fail_uncompared("the baseline has only an error for it: " + before->error);
  }
  for (size_t i = 0; i < standards.budget.size(); ++i) {
    if (gate_rule(judging, standards.budget[i])) used.insert(i);
  }
  return used;
}

}  // namespace shaderprobe::batch
