#include "replay/report/check_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"
#include "replay/analysis/finding_groups.h"
#include "replay/report/common.h"
#include "replay/text/text.h"

namespace shaderprobe {

std::string select_text(const Finding& finding) {
  return fmt::format("{}", fmt::join(options_of(finding.example.selection()), " "));
}

std::string describe(const Finding& finding) {
  const std::string& operation = finding.operation;
  const std::string name =
      operation.size() == 1 && std::ispunct(static_cast<unsigned char>(operation[0])) != 0
          ? "a " + operation + " b"
          : operation;
  switch (finding.fault) {
    case Fault::DivisionByZero:
      return name + " divides an integer by zero";
    case Fault::OutOfBounds:
      if (finding.rule == FaultRule::Texel) return operation + " goes outside its image";
      return finding.is_read ? operation + " lies past the range that is bound"
                             : "an index of " + operation + " is out of bounds";
    case Fault::Unwritten:
      return finding.detail == operation
                 ? operation + " is left unwritten, or a part of it"
                 : fmt::format("{} is unwritten, and reaches {}", finding.detail, operation);
    case Fault::Race: {
      const size_t space = finding.detail.find(' ');
      return fmt::format("this {} of {} races with the {} at {}:{}",
                         finding.detail.substr(0, space), operation,
                         finding.detail.substr(space + 1), finding.other_file, finding.other_line);
    }
    case Fault::Undefined:
      return fmt::format("{} is undefined where {}", name, finding.detail);
    case Fault::DivergentDerivative:
      return operation + " needs its neighbouring pixels, and they do not all run it";
    case Fault::Precision:
      return name + " is too large for mediump";
    case Fault::LoopLimit:
      return "a loop passes its limit";
    default:
      const char* number = finding.fault == Fault::Nan ? "a NaN" : "an infinity";
      if (finding.rule == FaultRule::TargetFormat)
        return fmt::format("{} is finite, and becomes an infinity in {}", operation,
                           finding.detail);
      if (finding.is_write) return fmt::format("{} is written to {}", number, operation);
      return finding.is_read ? fmt::format("{} is read from {}", number, operation)
                             : fmt::format("{} makes {}", name, number);
  }
}

std::string operands_text(const Finding& finding) {
  std::string text;
  for (const Finding::Operand& operand : finding.operands)
    text.append(text.empty() ? "" : ", ").append(operand.name).append(" = ").append(operand.text);
  return text;
}

std::string describe_group(const std::vector<Finding>& findings, const std::vector<size_t>& group) {
  constexpr size_t kListedEvents = 5;
  uint64_t count = 0;
  std::vector<uint32_t> events;
  for (const size_t index : group) {
    count += findings[index].count;
    if (events.empty() || events.back() != findings[index].event)
      events.push_back(findings[index].event);
  }
  const Finding& first = findings[group.at(0)];
  const size_t listed = std::min(events.size(), kListedEvents);
  return fmt::format(
      "{}, {} time{} in the {} shader of event{} {}{}{}", describe(first), grouped(count),
      count == 1 ? "" : "s", name_of(first.example.stage), events.size() == 1 ? "" : "s",
      fmt::join(std::span(events).first(listed), ", "),
      listed < events.size() ? fmt::format(" and {} more", events.size() - listed) : "",
      first.is_masked ? " (masked)" : "");
}

void write_check_text(std::ostream& out, const CheckResult& result,
                      const std::string& trace_command, const std::string& command_end) {
  const auto line = [&](const std::string& text) { out << printable(text) << '\n'; };
  const auto heading = [&](const std::vector<size_t>& group) {
    const Finding& first = result.findings[group[0]];
    return fmt::format("{}:{}: {}", first.file, first.line, describe_group(result.findings, group));
  };
  for (const FindingGroup& group : group_findings(result.findings)) {
    const Finding& finding = result.findings[group.findings[0]];
    line(heading(group.findings));
    if (!finding.source.empty()) line("    " + finding.source);
    line("    " + describe(finding.example.invocation()) +
         (finding.operands.empty() ? "" : ": " + operands_text(finding)));
    line(fmt::format("    {} --event {} {}{}", trace_command, finding.event, select_text(finding),
                     command_end));
    for (const std::vector<size_t>& echo : group.echoes) line("    then " + heading(echo));
    out << '\n';
  }
  out << summary_of(result) << '\n';
  const auto listed =
      static_cast<uint64_t>(std::ranges::count_if(result.findings, &Finding::is_masked));
  if (result.masked > listed)
    line(fmt::format("{} more reach no output, store or branch; --all lists them.",
                     grouped(result.masked)));
  for (const auto& [name, why] : result.not_run)
    line(fmt::format("Not run in full: {}, as {}.", name, why));
  out << fidelity_line(result.info.fidelity) << '\n';
}

std::string summary_of(const CheckResult& result) {
  const size_t count = result.findings.size();
  std::string text =
      fmt::format("{} finding{} in {} event{}.", count == 0 ? "No" : grouped(count),
                  count == 1 ? "" : "s", grouped(result.events), result.events == 1 ? "" : "s");
  const Provenance& info = result.info;
  if (!result.matched || (result.events == 0 && !info.skipped.empty()))
    text = "Nothing was checked.";
  if (!info.skipped.empty())
    text += fmt::format(" {} event(s) could not be checked.", grouped(info.skipped.size()));
  if (const size_t cut = info.fidelity.cut_events.size(); cut != 0)
    text += fmt::format(" {} event(s) could not be checked to the end.", grouped(cut));
  return text;
}

Json finding_to_json(const Finding& finding) {
  Json operands = Json::array();
  for (const Finding::Operand& operand : finding.operands)
    operands.push_back({{"name", operand.name},
                        {"type", operand.type},
                        {"value", Json::parse(operand.json)},
                        {"text", operand.text}});
  Json json = {{"event", finding.event},
               {"kind", kFaultNames[static_cast<size_t>(finding.fault)]},
               {"file", finding.file},
               {"line", finding.line},
               {"count", finding.count},
               {"stage", name_of(finding.example.stage)},
               {"function", finding.function},
               {"operation", finding.operation},
               {"read", finding.is_read},
               {"written", finding.is_write},
               {"text", describe(finding)},
               {"source", finding.source},
               {"operands", operands},
               {"invocation", invocation_id_to_json(finding.example.invocation())},
               {"select", select_text(finding)},
               {"site", finding.site},
               {"shader", finding.shader},
               {"masked", finding.is_masked}};
  if (finding.rule != FaultRule::Plain)
    json["rule"] = kFaultRuleNames[static_cast<size_t>(finding.rule)];
  if (!finding.detail.empty()) json["detail"] = finding.detail;
  if (finding.echo_of) json["echo_of"] = *finding.echo_of;
  if (finding.fault == Fault::Race)
    json["other"] = {{"file", finding.other_file}, {"line", finding.other_line}};
  return json;
}

Json check_to_json(const CheckResult& result) {
  Json json = provenance_to_json(result.info, "check");
  json["events_checked"] = result.events;
  json["matched"] = result.matched;
  json["findings"] = Json::array();
  for (const Finding& finding : result.findings)
    json["findings"].push_back(finding_to_json(finding));
  json["causes"] = Json::array();
  for (const FindingGroup& group : group_findings(result.findings)) {
    const Finding& first = result.findings[group.findings[0]];
    Json& own =
        json["causes"].emplace_back(Json{{"kind", kFaultNames[static_cast<size_t>(first.fault)]},
                                         {"shader", first.shader},
                                         {"file", first.file},
                                         {"line", first.line},
                                         {"text", describe_group(result.findings, group.findings)},
                                         {"findings", group.findings},
                                         {"echoes", Json::array()}});
    for (const std::vector<size_t>& echo : group.echoes)
      std::ranges::copy(echo, std::back_inserter(own["echoes"]));
  }
  json["masked"] = result.masked;
  json["not_run"] = result.not_run;
  return json;
}

Finding finding_from_json(const Json& json) {
  Finding finding{
      json.at("event"),    enum_at<Fault>(json, "kind", kFaultNames),
      json.at("read"),     json.at("operation"),
      json.at("function"), json.at("file"),
      json.at("line"),     json.at("source"),
      json.at("count"),    InvocationId::of(invocation_id_from_json(json.at("invocation")))};
  finding.is_write = json.value("written", false);
  finding.site = json.value("site", 0U);
  if (json.contains("rule")) finding.rule = enum_at<FaultRule>(json, "rule", kFaultRuleNames);
  finding.detail = json.value("detail", "");
  finding.shader = json.value("shader", "");
  finding.is_masked = json.value("masked", false);
  if (json.contains("echo_of")) finding.echo_of = json["echo_of"].get<uint32_t>();
  if (json.contains("other"))
    std::tie(finding.other_file, finding.other_line) =
        std::pair<std::string, uint32_t>(json["other"].at("file"), json["other"].at("line"));
  for (const Json& operand : json.at("operands"))
    finding.operands.push_back(
        {operand.at("name"), operand.at("type"), operand.at("text"), dump(operand.at("value"))});
  return finding;
}

CheckResult check_from_json(const Json& json) {
  CheckResult result{provenance_from_json(json),
                     {},
                     json.at("events_checked"),
                     json.value("matched", true),
                     json.value("masked", uint64_t{0}),
                     json.value("not_run", std::map<std::string, std::string>())};
  for (const Json& finding : json.at("findings"))
    result.findings.push_back(finding_from_json(finding));
  return result;
}

}  // namespace shaderprobe
