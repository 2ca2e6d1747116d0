#include "replay/report/sarif.h"

#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "replay/analysis/finding_groups.h"
#include "replay/report/check_report.h"
#include "replay/report/common.h"

namespace shaderprobe {
namespace {

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool is_plain =
        (letter < 128 && std::isalnum(letter) != 0) ||
        std::string_view("/-._~").find(static_cast<char>(letter)) != std::string_view::npos;
    uri += letter == '\\' ? "/"
           : is_plain     ? std::string(1, static_cast<char>(letter))
                          : fmt::format("%{:02X}", letter);
  }
  return uri;
}

/// Viewers take brackets for links, and braces for arguments.
Json message_of(const std::string& text) {
  std::string plain;
  for (const char letter : text) {
    if (letter == '[' || letter == ']') plain += '\\';
    plain.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", plain}};
}

Json location_of(const std::string& file, uint32_t line) {
  Json place = {{"artifactLocation", {{"uri", uri_of(file)}}}};
  if (line != 0) place["region"] = {{"startLine", line}};
  return {{"physicalLocation", place}};
}

}  // namespace

Json check_to_sarif(const CheckResult& result, const std::string& trace_command) {
  Json rules = Json::array(), results = Json::array(), notes = Json::array();
  for (const std::string_view name : kFaultNames) rules.push_back({{"id", name}});
  for (const FindingGroup& group : group_findings(result.findings)) {
    const Finding& first = result.findings[group.findings[0]];
    Json& own = results.emplace_back(
        Json{{"ruleId", kFaultNames[static_cast<size_t>(first.fault)]},
             {"level", first.is_masked ? "note" : "error"},
             {"message", message_of(fmt::format("{}. To see it: {} --event {} {}",
                                                describe_group(result.findings, group.findings),
                                                trace_command, first.event, select_text(first)))},
             {"locations", Json::array({location_of(first.file, first.line)})}});
    if (first.other_line != 0)
      own["relatedLocations"].push_back(location_of(first.other_file, first.other_line));
  }
  for (const std::string& warning : warnings_of(result.info))
    notes.push_back({{"level", "warning"}, {"message", message_of(warning)}});
  const Json invocation = {{"executionSuccessful", result.info.is_complete()},
                           {"toolExecutionNotifications", notes}};
  const Json run = {{"tool", {{"driver", {{"name", "shaderprobe"}, {"rules", rules}}}}},
                    {"invocations", Json::array({invocation})},
                    {"results", results}};
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({run})}};
}

}  // namespace shaderprobe
