#include "replay/analysis/findings.h"

#include <cstring>
#include <nlohmann/json.hpp>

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
                  site.offset};
  words = words.subspan(site.offset + kFaultRecordWords);
  for (const auto& [name, type] : site.operands) {
    const Value value{type, {words.begin(), words.begin() + table.types[type].words}};
    words = words.subspan(value.words.size());
    finding.operands.push_back({name, table.types[type].name, to_text(table.types, value),
                                dump(value_to_json(table.types, value))});
  }
  return finding;
}

void sort_findings(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tie(finding.event, finding.example.stage, finding.file, finding.line);
  });
}

bool has_broken_loops(const CheckResult& result) {
  return std::ranges::count(result.findings, Fault::LoopLimit, &Finding::fault) != 0;
}

void warn_of_unreachable_limit(CheckResult& result, const layer::DeviceReport& device,
                               uint32_t loop_limit) {
  constexpr uint32_t kLavapipeLoopLimit = 65'535;
  if (!device.can.is_cpu || loop_limit < kLavapipeLoopLimit) return;
  result.about.warnings.emplace_back(
      "lavapipe ends a shader's loops after 65,535 passes in all, so this limit is never reached");
}

}  // namespace shaderprobe
