#include <fmt/format.h>

#include <map>

#include "replay/batch/gates.h"
#include "replay/report/check_report.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

/// Of a known finding's count. A rule's tolerance is for cost, and allows no more NaNs.
constexpr double kAllowedGrowth = 1.05;

/// Lines move when a shader is edited, so findings meet by what they are. In decompiled code a name
/// may be an id, which any edit changes.
auto identity_of(const Finding& finding) {
  const auto stable = [](const std::string& name) {
    return name.starts_with('_') || name.starts_with('%') ? without_numbers(name) : name;
  };
  // Either access may find a race, and only the variable is the same for both.
  const bool is_race = finding.fault == Fault::Race;
  const std::string& operation = finding.operation;
  return std::tuple(
      finding.example.stage, finding.fault, finding.is_write,
      stable(is_race ? operation.substr(0, operation.find_first_of("[.")) : operation),
      is_race ? "" : stable(finding.function));
}

/// For each of `now`, its old self or null. Those on a line with the same text meet first.
std::vector<const Finding*> match_findings(const std::vector<const Finding*>& now,
                                           const std::vector<const Finding*>& old) {
  std::multimap<decltype(identity_of({})), const Finding*> left;
  for (const Finding* finding : old) left.emplace(identity_of(*finding), finding);
  std::vector<const Finding*> found(now.size());
  for (const bool needs_same_text : {true, false}) {
    for (size_t i = 0; i < now.size(); ++i) {
      if (found[i] != nullptr) continue;
      const auto [first, end] = left.equal_range(identity_of(*now[i]));
      const auto match = std::find_if(first, end, [&](const auto& entry) {
        return !needs_same_text || entry.second->source == now[i]->source;
      });
      if (match == end) continue;
      found[i] = match->second;
      left.erase(match);
    }
  }
  return found;
}

}  // namespace

void gate_findings(Judging& judging, const Measurement& old, const Matches& matches) {
  std::unordered_map<uint32_t, std::vector<const Finding*>> known;
  for (const Finding& finding : old.findings) {
    if (!finding.is_masked) known[finding.event].push_back(&finding);
  }

  for (size_t index = 0; index < matches.size(); ++index) {
    const EventRecord& event = judging.now.events[index];
    std::vector<const Finding*> findings = judging.findings_of(event);
    std::erase_if(findings, std::mem_fn(&Finding::is_masked));
    const std::vector<const Finding*> before =
        match_findings(findings, matches[index] ? known[old.events[*matches[index]].id]
                                                : std::vector<const Finding*>());
    for (size_t i = 0; i < findings.size(); ++i) {
      const Finding& finding = *findings[i];
      const ShaderRecord* shader = event.shader(finding.example.stage);
      if (judging.setting(&Rule::allow_findings, event, shader, false) ||
          judging.allows(event, finding))
        continue;
      if (!old.has_checked_for(finding)) {
        judging.note(
            fmt::format("event {}: {}; the baseline did not look for this, so save a new one",
                        event.id, describe(finding)));
        continue;
      }
      std::string text = fmt::format("{}, {} time(s)", describe(finding), grouped(finding.count));
      if (before[i] != nullptr) {
        if (static_cast<double>(finding.count) <=
            static_cast<double>(before[i]->count) * kAllowedGrowth)
          continue;
        text += ", up from " + grouped(before[i]->count);
      }
      judging.fail({.kind = Regression::Kind::Finding,
                    .event = event.id,
                    .marker = event.marker,
                    .function = finding.function,
                    .place = SourceLine{finding.file, finding.line},
                    .text = text,
                    .command = judging.command(
                        "trace", fmt::format(" --event {} {}", event.id, select_text(finding)))});
    }
  }
}

}  // namespace shaderprobe::batch
