#include "replay/report/check_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"
#include "instrument/trace/trace_json.h"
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
      return "an index of " + operation + " is out of bounds";
    case Fault::LoopLimit:
      return "a loop passes its limit";
    default:
      const char* number = finding.fault == Fault::Nan ? "a NaN" : "an infinity";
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

void write_check_text(std::ostream& out, const CheckResult& result,
                      const std::string& trace_command, const std::string& command_end) {
  for (const Finding& finding : result.findings) {
    const auto line = [&](const std::string& text) { out << printable(text) << '\n'; };
    line(fmt::format("{}:{}: {}, {} time{} in the {} shader of event {}", finding.file,
                     finding.line, describe(finding), grouped(finding.count),
                     finding.count == 1 ? "" : "s", name_of(finding.example.stage), finding.event));
    if (!finding.source.empty()) line("    " + finding.source);
    line(fmt::format("    {}: {}", describe(finding.example.invocation()), operands_text(finding)));
    line(fmt::format("    {} --event {} {}{}", trace_command, finding.event, select_text(finding),
                     command_end));
    out << '\n';
  }
  out << summary_of(result) << '\n' << fidelity_line(result.info.fidelity) << '\n';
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
  return {{"event", finding.event},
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
          {"site", finding.site}};
}

Json check_to_json(const CheckResult& result) {
  Json json = provenance_to_json(result.info, "check");
  json["events_checked"] = result.events;
  json["matched"] = result.matched;
  json["findings"] = Json::array();
  for (const Finding& finding : result.findings)
    json["findings"].push_back(finding_to_json(finding));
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
  for (const Json& operand : json.at("operands"))
    finding.operands.push_back(
        {operand.at("name"), operand.at("type"), operand.at("text"), dump(operand.at("value"))});
  return finding;
}

CheckResult check_from_json(const Json& json) {
  CheckResult result{
      provenance_from_json(json), {}, json.at("events_checked"), json.value("matched", true)};
  for (const Json& finding : json.at("findings"))
    result.findings.push_back(finding_from_json(finding));
  return result;
}

}  // namespace shaderprobe
