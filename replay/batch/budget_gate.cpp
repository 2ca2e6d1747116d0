#include <fmt/format.h>

#include "replay/batch/gates.h"

namespace shaderprobe::batch {
namespace {

/// Nothing if the value is within the limit.
std::optional<std::string> excess(const Rule& rule, const char* key, std::optional<double> limit,
                                  double value) {
  if (!limit || value <= *limit) return std::nullopt;
  return fmt::format("{:.10g} is over the budget's {} of {:.10g}, in the rule on line {}", value,
                     key, *limit, rule.line);
}

/// All that a rule matches in one capture.
struct Sums {
  double instructions = 0, time = 0, findings = 0;
  bool lacks_times = false;
  const EventRecord* worst_event = nullptr;
  const ShaderRecord* worst_shader = nullptr;
  const EventRecord* first_faulty = nullptr;
  const Finding* first_finding = nullptr;
};

void add_shader(Sums& sums, Judging& judging, const EventRecord& event,
                const ShaderRecord& shader) {
  sums.instructions += static_cast<double>(shader.instructions);
  if (sums.worst_shader == nullptr || shader.instructions > sums.worst_shader->instructions)
    std::tie(sums.worst_event, sums.worst_shader) = std::pair(&event, &shader);
  for (const Finding* finding : judging.findings_of(event)) {
    // A limit counts all of the kinds that the first budgets knew, masked or not.
    const bool counts = !finding->is_masked || Measurement().has_checked_for(*finding);
    if (finding->example.stage != shader.stage || !counts || judging.allows(event, *finding))
      continue;
    if (sums.findings++ == 0)
      std::tie(sums.first_faulty, sums.first_finding) = std::pair(&event, finding);
  }
}

}  // namespace

bool gate_rule(Judging& judging, const Rule& rule) {
  constexpr auto kBudget = Regression::Kind::Budget;
  const std::string& capture = judging.record.name;
  if (!rule.output.empty()) {
    return std::ranges::any_of(judging.now.outputs, [&](const OutputRecord& each) {
      return rule.matches_output(capture, each.output.name);
    });
  }
  Sums sums;
  for (const EventRecord& event : judging.now.events) {
    bool is_matched = false;
    for (const ShaderRecord& shader : event.shaders) {
      if (!rule.matches(capture, event.marker, shader.name)) continue;
      is_matched = true;
      add_shader(sums, judging, event, shader);
      const double each = static_cast<double>(shader.instructions) /
                          static_cast<double>(std::max<uint64_t>(shader.invocations, 1));
      if (const auto text = excess(rule, "max_instructions_per_invocation",
                                   rule.max_instructions_per_invocation, each)) {
        judging.fail_cost(kBudget, event, shader, nullptr, *text);
      }
    }
    if (is_matched) sums.time += event.gpu_ms.value_or(0);
    sums.lacks_times |= is_matched && !event.gpu_ms;
  }
  if (sums.worst_event == nullptr) return rule.matches(capture, "", "");

  if (rule.max_gpu_ms && sums.lacks_times) {
    judging.fail_uncompared(fmt::format(
        "the budget's max_gpu_ms on line {} cannot be checked: the events were not timed",
        rule.line));
  }
  for (const auto& text :
       {excess(rule, "max_instructions", rule.max_instructions, sums.instructions),
        excess(rule, "max_gpu_ms", rule.max_gpu_ms, sums.time)}) {
    if (text) judging.fail_cost(kBudget, *sums.worst_event, *sums.worst_shader, nullptr, *text);
  }
  if (const auto text = excess(rule, "max_findings", rule.max_findings, sums.findings)) {
    judging.fail({.kind = kBudget,
                  .event = sums.first_faulty->id,
                  .marker = sums.first_faulty->marker,
                  .function = sums.first_finding->function,
                  .place = SourceLine{sums.first_finding->file, sums.first_finding->line},
                  .text = *text,
                  .command = judging.command("check", "")});
  }
  return true;
}

}  // namespace shaderprobe::batch
