#include "replay/analysis/finding_groups.h"

#include <algorithm>

namespace shaderprobe {
namespace {

bool is_not_finite(const Finding& finding) {
  return !finding.is_masked && (finding.fault == Fault::Nan || finding.fault == Fault::Infinity);
}

auto place_key(const Finding& finding) {
  return std::tuple(finding.shader, finding.example.stage, finding.file, finding.line,
                    finding.fault, finding.operation, finding.is_masked);
}

}  // namespace

void link_echoes(const std::map<uint64_t, Resource>& resources, const std::vector<Event>& events,
                 std::vector<Finding>& findings) {
  std::map<uint32_t, std::vector<std::pair<uint64_t, const Resource::Use*>>> uses;
  for (const auto& [id, resource] : resources) {
    for (const Resource::Use& use : resource.uses) uses[use.event].emplace_back(id, &use);
  }
  std::multimap<uint32_t, Finding*> own;
  for (Finding& finding : findings) {
    if (is_not_finite(finding)) own.emplace(finding.event, &finding);
  }
  // By resource: the event in which what it may hold began.
  std::map<uint64_t, uint32_t> origins;
  for (const Event& event : events) {
    std::optional<uint32_t> source;
    for (const auto& [resource, use] : uses[event.id]) {
      const bool reads = !use->usage.ends_with("Target") && !use->usage.ends_with("Dst") &&
                         use->usage != "Clear" && use->usage != "Barrier";
      if (reads && origins.contains(resource))
        source = std::max(source.value_or(0), origins[resource]);
    }
    std::optional<uint32_t> passed_on = event.runs_shaders() ? std::nullopt : source;
    for (auto [each, end] = own.equal_range(event.id); each != end; ++each) {
      if (each->second->is_read) each->second->echo_of = source;
      if (!passed_on || each->second->echo_of) passed_on = each->second->echo_of.value_or(event.id);
    }
    for (const auto& [resource, use] : uses[event.id]) {
      if (passed_on && may_write(*use) && use->usage != "DepthStencilTarget")
        origins[resource] = *passed_on;
    }
  }
}

std::vector<FindingGroup> group_findings(const std::vector<Finding>& findings) {
  std::vector<FindingGroup> groups;
  std::map<decltype(place_key({})), size_t> known;
  std::map<uint32_t, size_t> by_event;
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (const auto origin = by_event.find(finding.echo_of.value_or(0)); origin != by_event.end()) {
      std::vector<std::vector<size_t>>& echoes = groups[origin->second].echoes;
      const auto alike = std::ranges::find(
          echoes, finding.shader, [&](const auto& each) { return findings[each[0]].shader; });
      (alike != echoes.end() ? *alike : echoes.emplace_back()).push_back(index);
      continue;
    }
    const auto [at, is_new] = known.try_emplace(place_key(finding), groups.size());
    (is_new ? groups.emplace_back() : groups[at->second]).findings.push_back(index);
    if (is_not_finite(finding)) by_event.try_emplace(finding.event, at->second);
  }
  std::ranges::stable_sort(groups, {}, [&](const FindingGroup& group) {
    const Finding& first = findings[group.findings[0]];
    return std::pair(first.is_masked, std::min(first.fault, Fault::DivisionByZero));
  });
  return groups;
}

}  // namespace shaderprobe
