// The page is plain HTML with its pictures inside it. Its one script sorts tables, and holds no
// data.

#include <fmt/core.h>

#include "replay/batch/reports.h"
#include "replay/os/files.h"
#include "replay/report/text.h"

namespace shaderprobe::batch {
namespace {

/// Of each table of a capture: the costliest. results.json has them all.
constexpr size_t kMostRows = 100;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>shaderprobe batch</title><link rel="icon" href="data:,"><style>
:root { color-scheme: light dark; --bad: #d1242f; --good: #1a8f3c; --line: #8884; }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; margin: .8em 0; }
th, td { padding: .25em .6em; border-bottom: 1px solid var(--line); text-align: left; overflow-wrap: anywhere; }
td[data-n], th.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
th { cursor: pointer; white-space: nowrap; }
th[aria-sort=ascending]::after { content: " \25B4"; } th[aria-sort=descending]::after { content: " \25BE"; }
.bad { color: var(--bad); font-weight: 600; } .good { color: var(--good); }
pre { background: #8882; padding: .4em .6em; margin: .3em 0 .7em; white-space: pre-wrap; overflow-wrap: anywhere; }
details { border-top: 1px solid var(--line); padding: .6em 0; } summary { cursor: pointer; font-size: 1.15em; }
.views { display: grid; grid-template-columns: 1fr 1fr; gap: .8em; } figure { margin: 0; }
img { width: 100%; max-width: 512px; image-rendering: pixelated; }
</style></head><body>
)";

constexpr const char* kTail = R"(<script>
document.addEventListener("click", ({target}) => {
  if (target.matches("a[href^='#']")) document.querySelector(target.hash).open = true;
  if (!target.matches("th")) return;
  const sign = target.getAttribute("aria-sort") === "descending" ? 1 : -1;
  for (const cell of target.parentNode.cells) cell.removeAttribute("aria-sort");
  target.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = target.closest("table").tBodies[0], at = target.cellIndex;
  const order = (a, b) => "n" in a.dataset ? a.dataset.n - b.dataset.n : a.textContent.localeCompare(b.textContent);
  body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[at], b.cells[at])));
});
</script></body></html>
)";

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(bytes.size() - at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i)
      bits |= uint32_t{static_cast<unsigned char>(bytes[at + i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string text_of(const Json& object, const char* key) {
  return escaped(object.value(key, ""));
}

std::string cell(const std::string& html) {
  return "<td>" + html + "</td>";
}

std::string number_cell(const Json& number) {
  if (!number.is_number()) return R"(<td data-n="0"></td>)";
  return fmt::format(
      R"(<td data-n="{}">{}</td>)", number.get<double>(),
      number.is_number_float() ? fmt::format("{:.3f}", number.get<double>()) : grouped(number));
}

/// The number before, the number now, and the change.
std::string change_cells(const Json& before, const Json& now) {
  const bool known = before.is_number() && now.is_number() && before != 0;
  const double change = known ? 100 * (now.get<double>() / before.get<double>() - 1) : 0;
  return number_cell(before) + number_cell(now) +
         fmt::format(R"(<td data-n="{}" class="{}">{}</td>)", change,
                     change > 5    ? "bad"
                     : change < -5 ? "good"
                                   : "",
                     change != 0 ? fmt::format("{:+.1f}%", change) : "");
}

/// A heading that starts with `#` is that of numbers.
void start_table(std::ostream& out, std::initializer_list<std::string_view> headings) {
  out << "<table><thead><tr>";
  for (const std::string_view heading : headings)
    out << (heading[0] == '#' ? "<th class=\"n\">" : "<th>")
        << heading.substr(heading[0] == '#' ? 1 : 0) << "</th>";
  out << "</tr></thead><tbody>\n";
}

void write_costliest(std::ostream& out, std::initializer_list<std::string_view> headings,
                     std::vector<std::pair<uint64_t, std::string>> rows) {
  if (rows.empty()) return;
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first; });
  start_table(out, headings);
  for (size_t i = 0; i < std::min(rows.size(), kMostRows); ++i)
    out << "<tr>" << rows[i].second << "</tr>\n";
  out << "</tbody></table>\n";
  if (rows.size() > kMostRows)
    out << "<p>" << rows.size() - kMostRows << " more are in results.json.</p>\n";
}

std::string place_of(const Json& node) {
  return node.contains("file") ? text_of(node, "file") + ":" + escaped(dump(node.at("line"))) : "";
}

std::string status_of(const Json& record) {
  if (record.at("status") != "ok") return R"(<span class="bad">error</span>)";
  if (!record.at("regressions").empty()) return R"(<span class="bad">failed</span>)";
  return record.at("baseline") == "added" ? "added" : R"(<span class="good">passed</span>)";
}

void write_views(std::ostream& out, const Folder& folder, const std::string& id) {
  out << "<div class=\"views\">";
  for (const auto& [which, caption] : {std::pair("picture-before", "Picture before"),
                                       {"picture", "Picture"},
                                       {"heatmap-before", "Instructions before"},
                                       {"heatmap", "Instructions"}}) {
    if (!std::filesystem::exists(folder.image(id, which))) continue;
    out << "<figure><figcaption>" << caption << "</figcaption><img alt=\"" << caption
        << "\" src=\"data:image/png;base64," << base64(os::read_file(folder.image(id, which)))
        << "\"></figure>";
  }
  out << "</div>\n";
}

void write_tables(std::ostream& out, const Json& record) {
  std::vector<std::pair<uint64_t, std::string>> findings, events, functions;
  for (const Json& finding : record.at("findings")) {
    findings.emplace_back(finding.at("count"),
                          cell(text_of(finding, "text")) + cell(place_of(finding)) +
                              cell(text_of(finding, "select")) + number_cell(finding.at("event")) +
                              number_cell(finding["count"]));
  }
  for (const Json& event : record.at("events")) {
    const Json before = event.value("before", Json::object());
    events.emplace_back(
        event.at("instructions"),
        number_cell(event.at("id")) + cell(text_of(event, "marker")) +
            cell(text_of(event, "kind")) +
            change_cells(before.value("instructions", Json()), event["instructions"]) +
            number_cell(before.value("gpu_ms", Json())) +
            number_cell(event.value("gpu_ms", Json())));
    for (const Json& shader : event.at("shaders")) {
      for (const Json& function : shader.at("functions")) {
        functions.emplace_back(
            function.at("total_instructions"),
            number_cell(event["id"]) + cell(text_of(function, "name")) + cell(place_of(function)) +
                number_cell(function.at("calls")) +
                change_cells(function.value("before", Json()), function["total_instructions"]) +
                number_cell(function.value("total_ticks", Json())));
      }
    }
  }
  write_costliest(out, {"Finding", "Where", "Example", "#Event", "#Count"}, std::move(findings));
  write_costliest(
      out, {"#Event", "Marker", "Kind", "#Before", "#Instructions", "#Change", "#ms before", "#ms"},
      std::move(events));
  write_costliest(
      out,
      {"#Event", "Function", "Where", "#Calls", "#Before", "#Instructions", "#Change", "#Ticks"},
      std::move(functions));
}

void write_capture(std::ostream& out, const Folder& folder, const std::string& id,
                   const Json& record) {
  const bool is_ok = record.at("status") == "ok";
  out << "<details id=\"c" << id << '"'
      << (is_ok && record.at("regressions").empty() ? "" : " open") << "><summary>"
      << text_of(record, "name") << ": " << status_of(record) << "</summary>\n";
  if (!is_ok) out << "<p>" << text_of(record, "error") << "</p>\n";
  for (const Json& regression : record["regressions"])
    out << "<p>" << escaped(describe_regression(regression)) << "</p><pre>"
        << text_of(regression, "command") << "</pre>\n";
  if (is_ok) {
    out << "<ul><li>Replayed on " << text_of(record, "device") << "</li>";
    for (const char* key : {"notes", "warnings"}) {
      for (const Json& note : record.at(key))
        out << "<li>" << escaped(note.get<std::string>()) << "</li>";
    }
    if (record.at("fidelity").at("identical") != true)
      out << "<li>The outputs under the probes differ from those of a plain replay</li>";
    write_views(out << "</ul>\n", folder, id);
    write_tables(out, record);
  }
  out << "</details>\n";
}

}  // namespace

void write_html(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << kHead << "<h1>shaderprobe: "
      << (totals.errors + totals.failed == 0 ? "<span class=\"good\">passed"
                                             : "<span class=\"bad\">failed")
      << "</span></h1>\n<p>" << totals.text() << ". Click on a heading to sort.</p>\n";
  start_table(out, {"Capture", "Status", "#Regressions", "#Findings", "#Before", "#Instructions",
                    "#Change"});
  for_each_record(folder, [&](const std::string& id, const Json& record) {
    out << "<tr>" << cell("<a href=\"#c" + id + "\">" + text_of(record, "name") + "</a>")
        << cell(status_of(record)) << number_cell(record["regressions"].size())
        << number_cell(record.value("findings", Json::array()).size())
        << change_cells(record.at("instructions_before"), record.value("instructions", Json()))
        << "</tr>\n";
  });
  for (const std::string& name : totals.missing)
    out << "<tr>" << cell(escaped(name)) << cell("missing") << number_cell({}) << number_cell({})
        << change_cells({}, {}) << "</tr>\n";
  out << "</tbody></table>\n";
  for_each_record(folder, [&](const std::string& id, const Json& record) {
    write_capture(out, folder, id, record);
  });
  out << kTail;
}

}  // namespace shaderprobe::batch
