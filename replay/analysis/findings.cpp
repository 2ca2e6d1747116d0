#include "replay/analysis/findings.h"

#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "instrument/values/value_json.h"
#include "replay/text/text.h"

namespace shaderprobe {

Finding finding_of(const StageSetup& setup, const RecordedFault& fault) {
  const FaultTable& table = setup.module<CheckModule>()->table;
  const FaultSite& site = *fault.site;
  Finding finding{.event = setup.work->event.id,
                  .fault = site.fault,
                  .is_read = site.is_read,
                  .operation = site.operation,
                  .function = site.function,
                  .file = std::string(table.source.file_name(site.location)),
                  .line = site.location.line,
                  .source = std::string(without_indent(table.source.text(site.location))),
                  .count = fault.count,
                  .example = InvocationId::of(setup, fault.key),
                  .site = site.offset,
                  .is_write = site.is_write};
  for (size_t i = 0; i < site.operands.size(); ++i) {
    const Value& value = fault.operands[i];
    finding.operands.push_back({.name = site.operands[i].name,
                                .type = table.types[value.type].name,
                                .text = to_text(table.types, value),
                                .json = dump(value_to_json(table.types, value))});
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
  std::erase_if(result.info.fidelity.cut_events, [&](uint32_t id) { return broken.contains(id); });
}

}  // namespace shaderprobe
