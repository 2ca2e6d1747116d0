#include "replay/batch/reports.h"

#include <fmt/core.h>

#include "instrument/error.h"
#include "instrument/source/source_json.h"
#include "replay/os/files.h"
#include "replay/report/text.h"

namespace shaderprobe::batch {
namespace {

/// GitHub refuses a summary of more than 1 MiB.
constexpr size_t kMostSummaryLines = 500;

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
  Totals totals{.missing = folder.read_run().at("missing")};
  for_each_record(folder, [&](const std::string&, const Json& record) {
    ++totals.captures;
    totals.errors += record.at("status") == "ok" ? 0 : 1;
    totals.failed += record.at("regressions").empty() ? 0 : 1;
    totals.regressions += record["regressions"].size();
    totals.findings += record.value("findings", Json::array()).size();
    if (record.at("baseline") == "added") totals.added.push_back(record.at("name"));
  });
  return totals;
}

void write_json(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << opened({{"format", kJsonFormat},
                 {"errors", totals.errors},
                 {"regressions", totals.regressions},
                 {"findings", totals.findings},
                 {"added", totals.added},
                 {"missing", totals.missing}})
      << "\n\"captures\":[";
  const char* separator = "\n";
  for_each_record(folder, [&](const std::string&, const Json& record) {
    out << std::exchange(separator, ",\n") << dump(record);
  });
  out << "]}\n";
}

void write_junit(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="shaderprobe" tests="{}" failures="{}" errors="{}" skipped="{}">
)",
                     totals.captures + totals.missing.size(), totals.failed, totals.errors,
                     totals.missing.size());
  const auto start = [&](const std::string& name) {
    out << R"(<testcase classname="shaderprobe" name=")" << escaped(name) << "\">";
  };
  for_each_record(folder, [&](const std::string&, const Json& record) {
    start(record.at("name"));
    if (record.contains("error"))
      out << "<error message=\"" << escaped(record["error"].get<std::string>()) << "\"/>";
    if (const Json& all = record.at("regressions"); !all.empty()) {
      out << "<failure message=\"" << escaped(describe_regression(all[0])) << "\">";
      for (const Json& each : all)
        out << escaped(describe_regression(each)) << "\n  "
            << escaped(each.at("command").get<std::string>()) << '\n';
      out << "</failure>";
    }
    out << "</testcase>\n";
  });
  for (const std::string& name : totals.missing) {
    start(name);
    out << "<skipped message=\"in the baseline, but not in this run\"/></testcase>\n";
  }
  out << "</testsuite></testsuites>\n";
}

void write_summary(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << "## shaderprobe: " << (totals.errors + totals.failed == 0 ? "passed" : "failed") << "\n\n"
      << totals.text() << ".\n\n";
  size_t lines = 0;
  const auto item = [&](const std::string& name, const std::string& text,
                        const std::string& command = {}) {
    if (++lines > kMostSummaryLines) return;
    out << "- **" << markdown(name) << "**: " << markdown(text) << '\n';
    // An indented block is code whatever it holds.
    if (!command.empty()) out << "\n      " << printable(command) << "\n\n";
  };
  for_each_record(folder, [&](const std::string&, const Json& record) {
    if (record.contains("error"))
      item(record.at("name"), "error: " + record["error"].get<std::string>());
    for (const Json& each : record.at("regressions"))
      item(record.at("name"), describe_regression(each), each.at("command"));
  });
  for (const std::string& name : totals.added) item(name, "added");
  for (const std::string& name : totals.missing) item(name, "missing");
  for_each_record(folder, [&](const std::string&, const Json& record) {
    for (const Json& note : record.at("notes")) item(record.at("name"), note);
  });
  if (lines > kMostSummaryLines)
    out << "\n" << lines - kMostSummaryLines << " more are in index.html.\n";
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

void for_each_record(const Folder& folder,
                     const std::function<void(const std::string&, const Json&)>& visit) {
  for (const std::string& id : folder.read_run().at("captures").get<std::vector<std::string>>()) {
    const std::optional<Json> record = folder.read(id);
    if (!record)
      throw InputError(folder.path().string() + " lacks the record captures/" + id + ".json");
    visit(id, *record);
  }
}

std::string describe_regression(const Json& regression) {
  std::string text = "event " + dump(regression.at("event"));
  if (const std::string marker = regression.at("marker"); !marker.empty())
    text += " (" + marker + ")";
  if (regression.at("function").is_string())
    text += ", " + regression["function"].get<std::string>();
  if (regression.at("file").is_string())
    text += " at " + regression["file"].get<std::string>() + ":" + dump(regression.at("line"));
  return text + ": " + regression.at("text").get<std::string>();
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    const size_t special = std::string_view("<>&\"'").find(letter);
    constexpr std::array kEntities = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    special == std::string_view::npos ? safe.append(1, letter) : safe.append(kEntities[special]);
  }
  return safe;
}

Totals write_reports(const Folder& folder) {
  Totals totals = count(folder);
  for (const auto& report : {std::pair("junit.xml", &write_junit),
                             {"summary.md", &write_summary},
                             {"index.html", &write_html},
                             {"results.json", &write_json}}) {
    os::write_atomically(folder.path() / report.first,
                         [&](std::ostream& out) { report.second(out, folder, totals); });
  }
  return totals;
}

}  // namespace shaderprobe::batch
