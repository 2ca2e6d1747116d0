#include "qt_extension/models/frame_rows.h"

#include <cmath>

#include "qt_extension/models/swatch.h"
#include "qt_extension/models/text.h"
#include "replay/report/advice_text.h"
#include "replay/report/profile_report.h"
#include "replay/text/text.h"

namespace shaderprobe::ui {
namespace {

Cell line_cell(const Source& source, Location at) {
  if (!at.known()) return {"", 0.0};
  return {QString::number(at.line), at.line, {}, text_of(place_text(source, at))};
}

/// `saving` may be null.
Cell saving_cell(const ProfileResult& result, const Saving* saving) {
  if (saving == nullptr) return {"", -1.0};
  const std::string how = saving->method == SavingMethod::Skipped
                              ? "It was skipped"
                              : "It ran twice, since " + saving->reason;
  return {text_of(saving_text(result, *saving)), saving->share, saving->share,
          text_of(how + "; spread " + percent(saving->spread, 1))};
}

}  // namespace

Cell count_cell(uint64_t count) {
  const auto number = static_cast<double>(count);
  return {text_of(short_number(number)), number, {}, text_of(grouped(count))};
}

std::vector<Row> state_rows(const std::vector<StateItem>& items,
                            const std::map<std::string, std::string>& set) {
  std::vector<Row> rows;
  rows.reserve(items.size());
  for (const StateItem& item : items) {
    const bool is_set = set.contains(item.setting);
    Cell value =
        value_cell(text_of(item.label), text_of(is_set ? set.at(item.setting) : item.text));
    value.setting = item.setting;
    if (!item.setting.empty()) value.hint = value.text + "\nDouble-click to try another value";
    rows.push_back({.cells = {{text_of(item.label)}, value},
                    .look = item.label.ends_with(" shader") ? Row::Look::Heading
                            : is_set                        ? Row::Look::Changed
                                                            : Row::Look::Plain,
                    .starts_open = !item.text.starts_with('{') && item.items.size() <= 32,
                    .rows = state_rows(item.items, set)});
  }
  return rows;
}

QString cost_text(const ProfileResult& result, const ProfileNode& node, const Cost& cost) {
  if (result.below_resolution(node)) return "below the clock's resolution";
  return text_of(grouped(std::llround(std::max(weight_of(result, cost), 0.0))) +
                 (result.timings.empty() ? " instructions" : " ticks"));
}

std::vector<Row> function_rows(const ProfileResult& result, const ShaderProfile& shader,
                               bool with_regions) {
  std::vector<Row> rows;
  if (shader.tree.empty()) return rows;
  const double whole = weight_of(result, shader.tree[0].total);
  const auto add = [&](const ProfileNode& node) {
    const auto share = [&](const Cost& cost) -> Cell {
      const double part = weight_of(result, cost);
      const QString hint = cost_text(result, node, cost);
      if (result.below_resolution(node)) return {"too short", 0.0, {}, hint};
      return {text_of(percent(part, whole)), part, whole > 0 ? part / whole : 0, hint};
    };
    const Location at = node.location;

    rows.push_back({{{text_of(node.is_function() ? node.name : node.name + " in " + node.function)},
                     saving_cell(result, shader.saving_of(node)),
                     share(node.self),
                     share(node.total),
                     count_cell(node.calls),
                     count_cell(node.total.instructions),
                     line_cell(shader.source, at)},
                    key_of(at)});
  };
  for (const ProfileNode& node : shader.functions) add(node);
  for (const ProfileNode& node : shader.regions) {
    if (with_regions || shader.saving_of(node) != nullptr) add(node);
  }
  for (const Saving& saving : shader.savings) {
    if (saving.kind < Saving::Kind::Line || !saving.method) continue;
    const Cell none{"", -1.0};
    rows.push_back(
        {{{text_of(saving.name), {}, {}, text_of(excerpt(shader.source, saving.location))},
          saving_cell(result, &saving),
          none,
          none,
          none,
          none,
          line_cell(shader.source, saving.location)},
         key_of(saving.location)});
  }
  return rows;
}

}  // namespace shaderprobe::ui
