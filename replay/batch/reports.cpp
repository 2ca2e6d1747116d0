#include "replay/batch/reports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "instrument/source/source_json.h"
#include "replay/batch/causes.h"
#include "replay/os/files.h"
#include "replay/text/markup.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

/// GitHub refuses a summary of more than 1 MiB.
constexpr size_t kMaxSummaryLines = 500;

std::string markdown(std::string_view text) {
  std::string plain;
  for (const char letter : printable(text)) {
    if (letter == '<' || letter == '>' || letter == '&') {
      plain += escaped({&letter, 1});
    } else {
      plain
          .append(std::string_view("\\`*_[]|~#!$").find(letter) != std::string_view::npos ? 1 : 0,
                  '\\')
          .push_back(letter);
    }
  }
  return plain;
}

Totals count(const Folder& folder) {
  const RunInfo run = folder.read_run();
  Totals totals{
      .regressions = run.uncompared.size(), .missing = run.missing, .uncompared = run.uncompared};
  folder.for_each_record([&](const std::string&, const Record& record) {
    ++totals.captures;
    totals.errors += record.is_complete() ? 0 : 1;
    totals.failed += record.verdict.regressions.empty() ? 0 : 1;
    totals.regressions += record.verdict.regressions.size();
    totals.findings += record.measured ? record.measured->unmasked_findings() : 0;
    if (record.verdict.baseline == Verdict::Baseline::Added) totals.added.push_back(record.name);
  });
  return totals;
}

void write_results(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << opened({{"format", kJsonFormat},
                 {"passed", totals.passed()},
                 {"errors", totals.errors},
                 {"regressions", totals.regressions},
                 {"findings", totals.findings},
                 {"added", totals.added},
                 {"missing", totals.missing},
                 {"uncompared", totals.uncompared}})
      << "\n\"captures\":[";
  const char* separator = "\n";
  Json skipped = Json::array();
  folder.for_each_record([&](const std::string&, const Record& record) {
    out << std::exchange(separator, ",\n") << dump(record_to_json(record));
    if (!record.measured) return;
    for (const auto& [event, reason] : record.measured->info.skipped)
      skipped.push_back({{"capture", record.name}, {"event", event}, {"reason", reason}});
  });
  out << "],\n\"skipped\":" << dump(skipped) << "}\n";
}

void write_junit(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="shaderprobe" tests="{}" failures="{}" errors="{}" skipped="{}">
)",
                     totals.captures + totals.missing.size() + totals.uncompared.size(),
                     totals.failed + totals.uncompared.size(), totals.errors,
                     totals.missing.size());
  const auto start = [&](const std::string& name) {
    out << R"(<testcase classname="shaderprobe" name=")" << escaped(name) << "\">";
  };
  folder.for_each_record([&](const std::string&, const Record& record) {
    start(record.name);
    if (!record.is_complete())
      out << "<error message=\"" << escaped(fmt::format("{}", fmt::join(record.problems(), "; ")))
          << "\"/>";
    if (const std::vector<Regression>& all = record.verdict.regressions; !all.empty()) {
      out << "<failure message=\"" << escaped(lines_of(record.verdict).at(0).text) << "\">";
      for (const auto& [text, command] : lines_of(record.verdict))
        out << escaped(text) << "\n  " << escaped(command) << '\n';
      out << "</failure>";
    }
    out << "</testcase>\n";
  });
  for (const std::string& text : totals.uncompared) {
    start(text);
    out << "<failure message=\"" << escaped(text) << "\"/></testcase>\n";
  }
  for (const std::string& name : totals.missing) {
    start(name);
    out << "<skipped message=\"in the baseline, but not in this run\"/></testcase>\n";
  }
  out << "</testsuite></testsuites>\n";
}

void write_summary(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << "## shaderprobe: " << (totals.passed() ? "passed" : "failed") << "\n\n"
      << totals.text() << ".\n\n";
  size_t lines = 0;
  const auto item = [&](const std::string& name, const std::string& text,
                        const std::string& command = {}) {
    if (++lines > kMaxSummaryLines) return;
    out << "- **" << markdown(name) << "**: " << markdown(text) << '\n';
    // An indented block is code whatever it holds.
    if (!command.empty()) out << "\n      " << printable(command) << "\n\n";
  };
  for (const std::string& text : totals.uncompared) item("Not compared", text);
  folder.for_each_record([&](const std::string&, const Record& record) {
    for (const std::string& problem : record.problems()) item(record.name, "error: " + problem);
    for (const auto& [text, command] : lines_of(record.verdict)) item(record.name, text, command);
  });
  for (const std::string& name : totals.added) item(name, "added");
  for (const std::string& name : totals.missing) item(name, "missing");
  folder.for_each_record([&](const std::string&, const Record& record) {
    for (const std::string& note : record.verdict.notes) item(record.name, note);
  });
  if (lines > kMaxSummaryLines)
    out << "\n" << lines - kMaxSummaryLines << " more are in index.html.\n";
}

}  // namespace

std::string Totals::text() const {
  std::string line =
      fmt::format("{} capture(s): {} regression(s) in {}, {} error(s), {} finding(s)", captures,
                  regressions, failed, errors, findings);
  return added.size() + missing.size() == 0
             ? line
             : fmt::format("{}; {} added, {} missing", line, added.size(), missing.size());
}

Totals write_reports(const Folder& folder) {
  Totals totals = count(folder);
  for (const auto& report : {std::pair("junit.xml", &write_junit),
                             {"summary.md", &write_summary},
                             {"index.html", &write_html},
                             {"results.json", &write_results}}) {
    os::write_atomically(folder.path() / report.first,
                         [&](std::ostream& out) { report.second(out, folder, totals); });
  }
  return totals;
}

}  // namespace shaderprobe::batch
