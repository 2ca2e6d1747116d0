#include "replay/batch/budget.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "instrument/error.h"
#include "replay/os/files.h"

namespace shaderprobe::batch {
namespace {

const std::map<std::string_view, std::string Rule::*> kPatterns = {{"capture", &Rule::capture},
                                                                   {"marker", &Rule::marker},
                                                                   {"shader", &Rule::shader},
                                                                   {"output", &Rule::output}};
const std::map<std::string_view, std::optional<double> Rule::*> kNumbers = {
    {"tolerance", &Rule::tolerance},
    {"time_tolerance", &Rule::time_tolerance},
    {"picture_tolerance", &Rule::picture_tolerance},
    {"max_instructions", &Rule::max_instructions},
    {"max_instructions_per_invocation", &Rule::max_instructions_per_invocation},
    {"max_gpu_ms", &Rule::max_gpu_ms},
    {"max_findings", &Rule::max_findings}};

bool fits(const std::string& pattern, const std::string& text) {
  return pattern.empty() || pattern == text ||
         fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

[[noreturn]] void reject(const toml::source_region& where, std::string_view problem) {
  throw InputError(fmt::format("{}:{}: {}", *where.path, where.begin.line, problem));
}

std::string known_keys() {
  std::string keys;
  for (const auto& [key, field] : kPatterns) keys.append(key).append(", ");
  for (const auto& [key, field] : kNumbers) keys.append(key).append(", ");
  return keys + "allow, allow_findings";
}

void set(Rule& rule, std::string_view key, const toml::node& value) {
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) reject(value.source(), fmt::format("{} takes {}", key, what));
  };
  if (const auto pattern = kPatterns.find(key); pattern != kPatterns.end()) {
    expect(value.is_string(), "a pattern in quotes");
    rule.*pattern->second = value.value_or(std::string());
  } else if (const auto number = kNumbers.find(key); number != kNumbers.end()) {
    const double given = value.is_integer() ? static_cast<double>(value.value_or(int64_t{-1}))
                                            : value.value_or(-1.0);
    expect(value.is_number() && given >= 0, "a number from 0, with no quotes and no unit");
    rule.*number->second = given;
  } else if (key == "allow") {
    const std::string kinds =
        fmt::format("a list of kinds in quotes: {}", fmt::join(kFaultNames, ", "));
    expect(value.is_array(), kinds.c_str());
    rule.allow.emplace();
    for (const toml::node& name : *value.as_array()) {
      const auto kind = enum_named<Fault>(kFaultNames, name.value_or(std::string()));
      expect(kind.has_value(), kinds.c_str());
      rule.allow->insert(*kind);
    }
  } else if (key == "allow_findings") {
    expect(value.is_boolean(), "true or false");
    rule.allow_findings = value.value_or(false);
  } else {
    reject(value.source(),
           fmt::format("there is no key {}; a [[rule]] takes {}", key, known_keys()));
  }
}

/// An output belongs to no event, so its keys do not mix with theirs.
void check_keys_fit(const Rule& rule, const toml::source_region& where) {
  const auto is_for_events = [&](const auto& key) {
    return key.second != &Rule::picture_tolerance && (rule.*key.second).has_value();
  };
  if (rule.picture_tolerance && !(rule.marker + rule.shader).empty())
    reject(where, "picture_tolerance goes with capture and output, not with marker or shader");
  if (!rule.output.empty() && (!rule.picture_tolerance || rule.allow_findings || rule.allow ||
                               std::ranges::any_of(kNumbers, is_for_events))) {
    reject(where, "a rule with output takes picture_tolerance, and no other setting");
  }
}

Budget rules_of(const toml::table& top) {
  Budget budget = {{.line = 1}};
  for (const auto& [key, value] : top) {
    if (key != "rule") {
      set(budget[0], key, value);
      continue;
    }
    if (!value.is_array_of_tables()) reject(value.source(), "each rule starts with [[rule]]");
    for (const toml::node& table : *value.as_array()) {
      Rule& rule = budget.emplace_back(Rule{.line = table.source().begin.line});
      for (const auto& [name, setting] : *table.as_table()) set(rule, name, setting);
      check_keys_fit(rule, table.source());
    }
  }
  check_keys_fit(budget[0], top.source());
  return budget;
}

}  // namespace

bool Rule::matches_capture(const std::string& capture_name) const {
  return fits(capture, capture_name);
}

bool Rule::matches_output(const std::string& capture_name, const std::string& output_name) const {
  return matches_capture(capture_name) && fits(output, output_name);
}

bool Rule::matches(const std::string& capture_name, std::string marker_path,
                   const std::string& shader_name) const {
  if (!matches_capture(capture_name) ||
      (!fits(shader, shader_name) && !fits(shader, std::filesystem::path(shader_name).filename())))
    return false;
  // A marker holds all that is beneath it.
  while (!fits(marker, marker_path)) {
    const size_t slash = marker_path.rfind('/');
    if (slash == std::string::npos) return false;
    marker_path.resize(slash);
  }
  return true;
}

Budget read_budget(const std::filesystem::path& file) {
  const std::string text = os::read_file(file);
  try {
    return rules_of(toml::parse(text, file.string()));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace shaderprobe::batch
