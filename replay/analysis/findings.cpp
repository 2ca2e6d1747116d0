#include "replay/analysis/findings.h"

#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "replay/report/text.h"

namespace shaderprobe {

FaultRecord record_at(std::span<const uint32_t> words, uint32_t offset) {
  FaultRecord record{};
  std::memcpy(&record, &words[offset], sizeof record);
  return record;
}

Finding finding_of(uint32_t event, const StageSetup& setup, const FaultTable& table,
                   const FaultSite& site, std::span<const uint32_t> words) {
  const FaultRecord record = record_at(words, site.offset);
  Finding finding{event,
                  site.fault,
                  site.is_read,
                  site.operation,
                  site.function,
                  std::string(table.source.file_name(site.location)),
                  site.location.line,
                  std::string(without_indent(table.source.text(site.location))),
                  uint64_t{record.count[1]} << 32 | record.count[0],
                  InvocationId::of(setup, record.key),
                  {},
                  site.offset,
                  site.is_write};
  words = words.subspan(site.offset + kFaultRecordWords);
  for (const auto& [name, type] : site.operands) {
    const Value value{type, {words.begin(), words.begin() + table.types[type].words}};
    words = words.subspan(value.words.size());
    finding.operands.push_back({name, table.types[type].name, to_text(table.types, value),
                                dump(value_to_json(table.types, value))});
  }
  return finding;
}

void sort_and_drop_echoes(std::vector<Finding>& findings) {
  std::map<uint32_t, Stage> first_stages;
  for (const Finding& finding : findings) {
    if (finding.fault != Fault::Nan && finding.fault != Fault::Infinity) continue;
    Stage& first = first_stages.try_emplace(finding.event, finding.example.stage).first->second;
    first = std::min(first, finding.example.stage);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.is_write && finding.example.stage > first_stages.at(finding.event);
  });
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tie(finding.event, finding.example.stage, finding.file, finding.line);
  });
}

bool has_broken_loops(const CheckResult& result) {
  return std::ranges::count(result.findings, Fault::LoopLimit, &Finding::fault) != 0;
}

void forget_cuts_of_broken_loops(CheckResult& result) {
  std::set<uint32_t> broken;
  for (const Finding& finding : result.findings) {
    if (finding.fault == Fault::LoopLimit) broken.insert(finding.event);
  }
  std::erase_if(result.about.fidelity.cut_events, [&](uint32_t id) { return broken.contains(id); });
}

}  // namespace shaderprobe
