#include "replay/analysis/findings.h"

#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "instrument/values/value_json.h"
#include "replay/text/text.h"

namespace shaderprobe {

namespace {

/// Some operands are numbers of ours, and not the shader's. Returns whether it is one.
bool take_own_operand(const FaultTable& table, const std::string& name, uint32_t word,
                      Finding& finding) {
  if (name == "components") finding.components = word;
  for (size_t bit = 0; name == "marks" && bit < table.unwritten.size(); ++bit) {
    if ((word >> bit & 1) != 0)
      finding.detail += (finding.detail.empty() ? "" : " and ") + table.unwritten[bit];
  }
  if (name == "access" && word < table.sites.size()) {
    const FaultSite& other = table.sites[word];
    finding.detail += " " + other.detail;
    finding.other_file = table.source.file_name(other.location);
    finding.other_line = other.location.line;
  }
  return name == "components" || name == "marks" || name == "access";
}

}  // namespace

Finding finding_of(const StageSetup& setup, const RecordedFault& fault) {
  const FaultTable& table = setup.module<CheckModule>()->table;
  const FaultSite& site = *fault.site;
  Finding finding{
      .event = setup.work->event.id,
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
      .is_write = site.is_write,
      .rule = site.rule,
      .detail = site.detail,
      .shader = setup.shader->name(),
      .is_masked = site.is_harmless ||
                   (site.mark != 0 && (setup.header.part<CheckPart>().reached & site.mark) == 0),
      .output = site.output};
  for (size_t i = 0; i < site.operands.size(); ++i) {
    const Value& value = fault.operands[i];
    if (take_own_operand(table, site.operands[i].name, value.words.at(0), finding)) continue;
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

void add_race(std::vector<Finding>& findings, Finding race) {
  const auto lines = [](const Finding& each) {
    return std::pair(each.event, std::set{std::pair(each.file, each.line),
                                          std::pair(each.other_file, each.other_line)});
  };
  const auto known = std::ranges::find_if(findings, [&](const Finding& each) {
    return each.fault == Fault::Race && lines(each) == lines(race);
  });
  if (known == findings.end()) return findings.push_back(std::move(race));
  race.count = known->count += race.count;
  if (race.line > known->line) *known = std::move(race);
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
