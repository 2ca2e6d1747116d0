// The page is plain HTML with its pictures inside it. Its one script sorts tables, and holds no
// data.

#include <fmt/format.h>

#include "replay/batch/causes.h"
#include "replay/batch/reports.h"
#include "replay/os/files.h"
#include "replay/report/cause_report.h"
#include "replay/report/check_report.h"
#include "replay/report/diff_page.h"
#include "replay/report/fidelity_report.h"
#include "replay/text/base64.h"
#include "replay/text/markup.h"
#include "replay/text/text.h"

namespace shaderprobe::batch {
namespace {

/// Of each table of a capture: the costliest. results.json has them all.
constexpr size_t kMaxRows = 100;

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
details details { border: 0; } details details summary { font-size: 1em; } ol > li { margin-bottom: .6em; }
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

std::string cell(const std::string& html) {
  return "<td>" + html + "</td>";
}

using Count = std::optional<uint64_t>;

std::string number_cell(Count count) {
  return fmt::format(R"(<td data-n="{}">{}</td>)", count.value_or(0), count ? grouped(*count) : "");
}

std::string time_cell(std::optional<double> time) {
  return fmt::format(R"(<td data-n="{}">{}</td>)", time.value_or(0),
                     time ? fmt::format("{:.3f}", *time) : "");
}

/// The number before, the number now, and the change.
std::string change_cells(Count before, Count now) {
  const bool known = now && before.value_or(0) != 0;
  const double change =
      known ? 100 * (static_cast<double>(*now) / static_cast<double>(*before) - 1) : 0;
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
  for (size_t i = 0; i < std::min(rows.size(), kMaxRows); ++i)
    out << "<tr>" << rows[i].second << "</tr>\n";
  out << "</tbody></table>\n";
  if (rows.size() > kMaxRows)
    out << "<p>" << rows.size() - kMaxRows << " more are in results.json.</p>\n";
}

std::string place_of(const std::optional<SourceLine>& place) {
  return place ? fmt::format("{}:{}", escaped(place->file), place->line) : "";
}

std::string status_of(const Record& record) {
  if (!record.is_complete()) return R"(<span class="bad">error</span>)";
  if (!record.verdict.regressions.empty()) return R"(<span class="bad">failed</span>)";
  const bool is_added = record.verdict.baseline == Verdict::Baseline::Added;
  return is_added ? "added" : R"(<span class="good">passed</span>)";
}

/// With what the baseline has, under a slider.
void write_views(std::ostream& out, const Folder& folder, const std::string& id) {
  out << "<div class=\"views\">";
  for (const auto& [before, which, caption] :
       {std::tuple(Attachment::PictureBefore, Attachment::Picture, "Picture"),
        {Attachment::HeatmapBefore, Attachment::Heatmap, "Instructions"}}) {
    if (!std::filesystem::exists(folder.file_of(id, which))) continue;
    const std::string png = os::read_file(folder.file_of(id, which));
    const bool has_before = std::filesystem::exists(folder.file_of(id, before));
    out << (has_before ? slider_html(caption, os::read_file(folder.file_of(id, before)), png)
                       : figure_html(caption, png));
  }
  out << "</div>\n";
}

void write_regressions(std::ostream& out, const std::vector<const Regression*>& regressions) {
  for (const Regression* regression : regressions) {
    out << "<p>" << escaped(describe(*regression)) << "</p>\n";
    if (!regression->command.empty()) out << "<pre>" << escaped(regression->command) << "</pre>\n";
  }
}

void write_verdict(std::ostream& out, const Verdict& verdict) {
  const Outline outline = outline_of(verdict);
  if (!verdict.causes.empty()) out << "<h3>Causes</h3>\n<ol>";
  for (size_t i = 0; i < verdict.causes.size(); ++i) {
    out << "<li><b>" << escaped(title_of(verdict.causes[i])) << "</b>"
        << alterations_html(verdict.causes[i]);
    write_regressions(out, outline.of_causes[i]);
    out << "</li>\n";
  }
  if (!verdict.causes.empty()) out << "</ol>\n";
  write_regressions(out, outline.others);
  if (verdict.effects.empty() && outline.following.empty()) return;
  out << "<details><summary>" << verdict.effects.size() << " effect(s) and "
      << outline.following.size() << " regression(s) follow from the causes</summary>\n<p>"
      << escaped(list_events(verdict.effects)) << "</p>\n";
  write_regressions(out, outline.following);
  out << "</details>\n";
}

void write_tables(std::ostream& out, const Measurement& measured) {
  std::vector<std::pair<uint64_t, std::string>> findings, events, functions;
  for (const Finding& finding : measured.findings) {
    if (finding.is_masked) continue;
    findings.emplace_back(finding.count,
                          cell(escaped(describe(finding))) +
                              cell(place_of(SourceLine{finding.file, finding.line})) +
                              cell(escaped(select_text(finding))) + number_cell(finding.event) +
                              number_cell(finding.count));
  }
  for (const EventRecord& event : measured.events) {
    const auto& before = event.before;
    events.emplace_back(
        event.instructions,
        number_cell(event.id) + cell(escaped(event.marker)) + cell(escaped(event.kind)) +
            change_cells(before ? Count(before->instructions) : Count(), event.instructions) +
            time_cell(before ? before->gpu_ms : std::nullopt) + time_cell(event.gpu_ms));
    for (const ShaderRecord& shader : event.shaders) {
      for (const CodeCost& function : shader.functions) {
        functions.emplace_back(function.total_instructions,
                               number_cell(event.id) + cell(escaped(function.name)) +
                                   cell(place_of(function.place)) +
                                   cell(event.saving_text(function)) + number_cell(function.calls) +
                                   change_cells(function.before, function.total_instructions) +
                                   number_cell(function.total_ticks));
      }
    }
  }
  write_costliest(out, {"Finding", "Where", "Example", "#Event", "#Count"}, std::move(findings));
  write_costliest(
      out, {"#Event", "Marker", "Kind", "#Before", "#Instructions", "#Change", "#ms before", "#ms"},
      std::move(events));
  write_costliest(out,
                  {"#Event", "Function", "Where", "Saving", "#Calls", "#Before", "#Instructions",
                   "#Change", "#Ticks"},
                  std::move(functions));
}

void write_capture(std::ostream& out, const Folder& folder, const std::string& id,
                   const Record& record) {
  const std::vector<Regression>& regressions = record.verdict.regressions;
  out << "<details id=\"c" << id << '"'
      << (record.is_complete() && regressions.empty() ? "" : " open") << "><summary>"
      << escaped(record.name) << ": " << status_of(record) << "</summary>\n";
  for (const std::string& problem : record.problems()) out << "<p>" << escaped(problem) << "</p>\n";
  write_views(out, folder, id);
  write_verdict(out, record.verdict);
  if (const auto& measured = record.measured) {
    std::vector<std::string> notes = record.verdict.notes;
    add_warnings(notes, measured->info.warnings);
    if (measured->info.fidelity.verdict() == false)
      notes.push_back(fidelity_line(measured->info.fidelity));
    out << "<ul><li>Replayed on " << escaped(measured->info.device) << "</li>";
    for (const std::string& note : notes) out << "<li>" << escaped(note) << "</li>";
    write_tables(out << "</ul>\n", *measured);
  }
  out << "</details>\n";
}

}  // namespace

void write_html(std::ostream& out, const Folder& folder, const Totals& totals) {
  out << kHead << kSliderStyle << "</style></head><body>\n"
      << "<h1>shaderprobe: "
      << (totals.passed() ? "<span class=\"good\">passed" : "<span class=\"bad\">failed")
      << "</span></h1>\n<p>" << totals.text() << ". Click on a heading to sort.</p>\n";
  for (const std::string& text : totals.uncompared)
    out << "<p class=\"bad\">Not compared: " << escaped(text) << "</p>\n";
  start_table(out, {"Capture", "Status", "#Regressions", "#Findings", "#Before", "#Instructions",
                    "#Change"});
  folder.for_each_record([&](const std::string& id, const Record& record) {
    const auto& measured = record.measured;
    out << "<tr>" << cell("<a href=\"#c" + id + "\">" + escaped(record.name) + "</a>")
        << cell(status_of(record)) << number_cell(record.verdict.regressions.size())
        << number_cell(measured ? Count(measured->unmasked_findings()) : Count())
        << change_cells(record.verdict.instructions_before,
                        measured ? Count(measured->instructions) : Count())
        << "</tr>\n";
  });
  for (const std::string& name : totals.missing)
    out << "<tr>" << cell(escaped(name)) << cell("missing") << number_cell({}) << number_cell({})
        << change_cells({}, {}) << "</tr>\n";
  out << "</tbody></table>\n";
  folder.for_each_record(
      [&](const std::string& id, const Record& record) { write_capture(out, folder, id, record); });
  out << kTail;
}

}  // namespace shaderprobe::batch
